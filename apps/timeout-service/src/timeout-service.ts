import { Database } from '@holdpoint/database';
import { DatabaseUrl, Readiness, type ServiceDefinition } from '@holdpoint/service';
import { Module, type OnApplicationShutdown } from '@nestjs/common';
import { z } from 'zod';
import { GateEventsController } from './gate-events.controller';
import { timeoutSchema } from './schema';
import { Prompter } from './prompter';
import { Reconciler } from './reconciler';
import { Scheduler } from './scheduler';
import { TimerMetrics } from './timer-metrics';
import { Timers } from './timers';

@Module({
  controllers: [GateEventsController],
  providers: [Timers, Prompter, Scheduler, Reconciler, TimerMetrics],
})
class TimeoutModule implements OnApplicationShutdown {
  constructor(
    private readonly database: Database,
    readiness: Readiness,
  ) {
    readiness.add('database', () => database.query('SELECT 1'));
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }
}

/** Tells gate-service when something is due on a gate. It only prompts: the gate enforces its own deadlines. */
export const timeoutService: ServiceDefinition<{ DATABASE_URL: string }> = {
  name: 'timeout-service',
  settings: z.object({ DATABASE_URL: DatabaseUrl }),
  module: ({ DATABASE_URL: url }) => ({
    module: TimeoutModule,
    providers: [
      {
        provide: Database,
        useFactory: () => Database.open({ url, ...timeoutSchema, poolSize: 4 }),
      },
    ],
  }),
};

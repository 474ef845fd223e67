import { Database } from '@holdpoint/database';
import { DatabaseUrl, ownDatabase, type ServiceDefinition } from '@holdpoint/service';
import { z } from 'zod';
import { GateEventsController } from './gate-events.controller';
import { timeoutSchema } from './schema';
import { Prompter } from './prompter';
import { Reconciler } from './reconciler';
import { Scheduler } from './scheduler';
import { TimerMetrics } from './timer-metrics';
import { Timers } from './timers';

/** Tells gate-service when something is due on a gate. It only prompts: the gate enforces its own deadlines. */
export const timeoutService: ServiceDefinition<{ DATABASE_URL: string }> = {
  name: 'timeout-service',
  settings: z.object({ DATABASE_URL: DatabaseUrl }),
  module: ({ DATABASE_URL: url }) => ({
    module: class TimeoutModule {},
    controllers: [GateEventsController],
    providers: [
      ...ownDatabase(Database, () => Database.open({ url, ...timeoutSchema, poolSize: 4 })),
      Timers,
      Prompter,
      Scheduler,
      Reconciler,
      TimerMetrics,
    ],
  }),
};

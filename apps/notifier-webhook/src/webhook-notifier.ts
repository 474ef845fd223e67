import { Database } from '@holdpoint/database';
import { TargetGuard } from '@holdpoint/outbound';
import { Metrics, ownDatabase, type ServiceDefinition } from '@holdpoint/service';
import { Module } from '@nestjs/common';
import { CommandsController } from './commands.controller';
import { EventsController } from './events.controller';
import { Dispatcher } from './sending/dispatcher';
import { Sender } from './sending/sender';
import { SETTINGS, Settings } from './settings';
import { measureBacklog } from './store/backlog';
import { Deliveries } from './store/deliveries';
import { Endpoints } from './store/endpoints';
import { webhookSchema } from './store/schema';
import { Queue } from './store/queue';
import { Keyring } from './store/seal';
import { Sealer } from './store/sealer';

@Module({
  controllers: [EventsController, CommandsController],
  providers: [Sealer, Endpoints, Deliveries, Queue, Sender, Dispatcher],
})
class WebhookModule {
  constructor(metrics: Metrics, database: Database, keyring: Keyring) {
    measureBacklog(metrics, database, keyring);
  }
}

/** Sends the log's events to the endpoints that admins have added, as Standard Webhooks. */
export const webhookNotifier: ServiceDefinition<Settings> = {
  name: 'notifier-webhook',
  settings: Settings,
  module: (settings) => ({
    module: WebhookModule,
    providers: [
      { provide: SETTINGS, useValue: settings },
      { provide: Keyring, useValue: new Keyring(settings.HOLDPOINT_WEBHOOK_KEYS) },
      {
        provide: TargetGuard,
        useValue: new TargetGuard(settings.HOLDPOINT_WEBHOOK_ALLOW_CIDRS, 'HOLDPOINT_WEBHOOK_ALLOW_CIDRS'),
      },
      ...ownDatabase(Database, () =>
        Database.open({ url: settings.DATABASE_URL, ...webhookSchema, poolSize: 4 }),
      ),
    ],
  }),
};

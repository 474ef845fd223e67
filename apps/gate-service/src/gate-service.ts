import { Bus } from '@holdpoint/bus';
import type { ServiceDefinition } from '@holdpoint/service';
import { AccessController } from './access/access.controller';
import { Authenticator } from './access/authenticator';
import { Capacity } from './access/capacity';
import { AuditController } from './audit/audit.controller';
import { AccountCallsController } from './chat/account-calls.controller';
import { CardsController } from './chat/cards.controller';
import { ChatLinksController } from './chat/links.controller';
import { Digester } from './gates/digester';
import { GateCommands } from './gates/gate-commands';
import { GateQueries } from './gates/gate-queries';
import { GateReader } from './gates/gate-reader';
import { GatesController } from './gates/gates.controller';
import { Opener } from './gates/opener';
import { Redaction } from './gates/redaction';
import { Reindexer } from './gates/reindexer';
import { Reviewer } from './gates/reviewer';
import { ServiceCommandsController } from './gates/service-commands.controller';
import { http } from './http/server';
import { ImagesController } from './images/images.controller';
import { Lifecycle } from './lifecycle';
import { Changes } from './live/changes';
import { FeedController } from './live/feed';
import { Leases } from './live/leases';
import { Presence } from './live/presence';
import { GateMetrics } from './metrics/gate-metrics';
import { ParkedController } from './parked/parked.controller';
import { PolicyController } from './policy/policy.controller';
import { NatsUsers } from './runners/nats-users';
import { RunnerSubjects } from './runners/runner-subjects';
import { SessionsController } from './sessions/sessions.controller';
import { SETTINGS, Settings } from './settings';
import { Store } from './store/store';
import { TaskCommands } from './tasks/task-commands';
import { TaskQueries } from './tasks/task-queries';
import { TasksController } from './tasks/tasks.controller';
import { WebhooksController } from './webhooks/webhooks.controller';

// For an event's subject and headers.
const BROKER_HEADROOM_BYTES = 4096;

export const gateService: ServiceDefinition<Settings> = {
  name: 'gate-service',
  settings: Settings,
  http,
  module: (settings) => ({
    module: class GateModule {},
    controllers: [
      GatesController,
      TasksController,
      PolicyController,
      AccessController,
      FeedController,
      ServiceCommandsController,
      SessionsController,
      ImagesController,
      ChatLinksController,
      AccountCallsController,
      CardsController,
      AuditController,
      WebhooksController,
      ParkedController,
    ],
    providers: [
      { provide: SETTINGS, useValue: settings },
      {
        provide: Store,
        inject: [Bus],
        useFactory: (bus: Bus) =>
          Store.open({
            databaseUrl: settings.DATABASE_URL,
            maxEventBytes: () => bus.maxPayloadBytes - BROKER_HEADROOM_BYTES,
          }),
      },
      Lifecycle,
      Authenticator,
      Capacity,
      Changes,
      Presence,
      Leases,
      Digester,
      Redaction,
      Reviewer,
      GateReader,
      Reindexer,
      Opener,
      GateCommands,
      GateQueries,
      TaskCommands,
      TaskQueries,
      NatsUsers,
      RunnerSubjects,
      GateMetrics,
    ],
  }),
};

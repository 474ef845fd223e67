import type { ServiceDefinition } from '@holdpoint/service';
import { AbsencesModule } from './absences';
import { AgentsModule } from './agents';
import { AsksModule } from './asks';
import { AuditModule } from './audit';
import { CallersModule } from './callers';
import { Changes, ChangesModule } from './changes';
import { ChatModule } from './chat';
import { CompanyModule } from './company';
import { ConfigModule } from './config';
import { ContinuationsModule } from './continuations';
import { DelegationModule } from './delegation';
import { DirectoryModule } from './directory';
import { gateSchema, PROJECTIONS } from './features';
import { FeedModule } from './feed';
import { GatesModule } from './gates';
import { GrantsModule } from './grants';
import { HistoryModule } from './history';
import { http, HttpModule } from './http';
import { ImagesModule } from './images';
import { MetricsModule } from './metrics';
import { ParkedModule } from './parked';
import { PeopleModule } from './people';
import { PolicyModule } from './policy';
import { RelayModule } from './relay';
import { RetentionModule } from './retention';
import { RunnersModule } from './runners';
import { SessionsModule } from './sessions';
import { Settings, SettingsModule } from './settings';
import { StoreModule } from './store';
import { StreamsModule } from './streams';
import { TasksModule } from './tasks';
import { TokensModule } from './tokens';
import { VerdictsModule } from './verdicts';
import { serveWebApp } from './web';
import { WebhooksModule } from './webhooks';

const endWaitsAtOnce = (changes: Changes) => ({ onModuleDestroy: () => changes.endWaits() });

export const gateService: ServiceDefinition<Settings> = {
  name: 'gate-service',
  settings: Settings,
  http: {
    fastify: http.fastify,
    configure(app) {
      http.configure(app);
      serveWebApp(app.getHttpAdapter().getInstance());
    },
  },
  module: (settings) => ({
    module: class GateServiceModule {},
    imports: [
      SettingsModule.of(settings),
      StoreModule.of({ url: settings.DATABASE_URL, ...gateSchema }, PROJECTIONS),
      RelayModule,
      DirectoryModule,
      ChangesModule,
      CallersModule,
      HttpModule,
      TokensModule,
      SessionsModule,
      CompanyModule,
      GatesModule,
      AsksModule,
      VerdictsModule,
      TasksModule,
      DelegationModule,
      PolicyModule,
      GrantsModule,
      ImagesModule,
      ContinuationsModule,
      HistoryModule,
      RetentionModule,
      FeedModule,
      PeopleModule,
      AbsencesModule,
      AgentsModule,
      RunnersModule,
      ChatModule,
      AuditModule,
      WebhooksModule,
      ConfigModule,
      ParkedModule,
      StreamsModule,
      MetricsModule,
    ],
    // Nest stops one module after another, and this one first. No runner should wait for the others' work to end.
    providers: [{ provide: 'end waits', inject: [Changes], useFactory: endWaitsAtOnce }],
  }),
};

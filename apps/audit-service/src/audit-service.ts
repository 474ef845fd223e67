import { Database } from '@holdpoint/database';
import { Readiness, type ServiceDefinition } from '@holdpoint/service';
import { Module, type OnApplicationShutdown } from '@nestjs/common';
import { Alerts } from './alerts';
import { AuditController } from './audit.controller';
import { Comparer } from './comparer';
import { auditSchema } from './schema';
import { Sender } from './sending/sender';
import { SETTINGS, Settings } from './settings';
import { Signer } from './signer';
import { TreeMetrics } from './tree-metrics';
import { Trees } from './tree/trees';

@Module({ controllers: [AuditController], providers: [Trees, Alerts, Signer, Comparer, Sender, TreeMetrics] })
class AuditModule implements OnApplicationShutdown {
  constructor(
    private readonly database: Database,
    alerts: Alerts,
    readiness: Readiness,
  ) {
    readiness.add('database', () => database.query('SELECT 1'));
    readiness.add('log', async () => {
      if ((await alerts.workspacesBehind()).length > 0) throw new Error('A log is behind its checkpoint.');
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }
}

/** Keeps a Merkle tree over each workspace's log, signs it, and watches that the log still matches. */
export const auditService: ServiceDefinition<Settings> = {
  name: 'audit-service',
  settings: Settings,
  module: (settings) => ({
    module: AuditModule,
    providers: [
      { provide: SETTINGS, useValue: settings },
      {
        provide: Database,
        useFactory: () => Database.open({ url: settings.DATABASE_URL, ...auditSchema, poolSize: 4 }),
      },
    ],
  }),
};

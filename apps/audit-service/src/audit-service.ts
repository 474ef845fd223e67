import { Database } from '@holdpoint/database';
import { ownDatabase, Readiness, type ServiceDefinition } from '@holdpoint/service';
import { Module } from '@nestjs/common';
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
class AuditModule {
  constructor(alerts: Alerts, readiness: Readiness) {
    readiness.add('log', async () => {
      if ((await alerts.workspacesBehind()).length > 0) throw new Error('A log is behind its checkpoint.');
    });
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
      ...ownDatabase(Database, () =>
        Database.open({ url: settings.DATABASE_URL, ...auditSchema, poolSize: 4 }),
      ),
    ],
  }),
};

import { COMMANDS } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { startEmbeddedBus } from '@holdpoint/event-log';
import { inspectCall } from '@holdpoint/inspection';
import { checkPatterns, maskInspected, maskReply } from '@holdpoint/masking';
import { Logger, startService } from '@holdpoint/service';
import { testDatabase } from '@holdpoint/testing';
import { Admin } from '@holdpoint/testing/api';
import { gateService } from './gate-service';
import { gateSchema } from './features';
import { Operator, settleRestoredLog } from './operator';

/**
 * gate-service in this process, on a new database and the embedded bus, with the libraries answering for
 * redaction-service. `providers` join its own.
 */
export async function startGateService(providers = [], env = {}) {
  const database = await testDatabase();
  const databaseUrl = database.url;
  const tokens = await Operator.with(databaseUrl, (operator) => operator.createWorkspace('default'));

  const logger = Logger.create('test', 'silent');
  const broker = await startEmbeddedBus(databaseUrl, logger);
  const bus = broker.connect(logger);
  await bus.answer(COMMANDS.inspect, async ({ request, patterns }) =>
    maskInspected(request, inspectCall(request.ask, request.boundaries ?? []), patterns),
  );
  await bus.answer(COMMANDS.mask, async ({ value, patterns }) => maskReply(value, patterns));
  await bus.answer(COMMANDS.checkPatterns, async ({ patterns }) => ({ errors: checkPatterns(patterns) }));

  const module = (settings) => ({
    module: class TestModule {},
    imports: [gateService.module(settings)],
    providers,
  });
  const startReplica = () =>
    startService(
      { ...gateService, module },
      {
        env: {
          DATABASE_URL: databaseUrl,
          HOLDPOINT_DIGEST_KEYS: 'k'.repeat(32),
          HOLDPOINT_LOG_LEVEL: 'error',
          ...env,
        },
        listen: { host: '127.0.0.1', port: 0 },
        connectBus: async () => broker.connect(logger),
      },
    );
  const service = await startReplica();
  const { url } = service;
  async function stop() {
    await service.stop();
    await bus.close();
    await broker.stop();
    await database.drop();
  }
  return { url, databaseUrl, ...tokens, admin: new Admin({ url, ...tokens }), startReplica, stop };
}

/** Logs what a restore does, with nothing lost. */
export async function restoreInPlace({ databaseUrl }) {
  const database = await Database.open({ url: databaseUrl, ...gateSchema });
  await database
    .transaction((sql) => settleRestoredLog(sql, 'default', { backupAt: null, retiredOrigins: [] }))
    .finally(() => database.close());
}

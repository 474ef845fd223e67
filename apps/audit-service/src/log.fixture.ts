import { leafOf, openNote, readNotes, readVerifierKey, rootOf } from '@holdpoint/audit';
import { NatsBus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { Database, migrationsOf } from '@holdpoint/database';
import { LOG_TABLES } from '@holdpoint/event-log';
import { Logger, startService } from '@holdpoint/service';
import { eventually, testBroker, testDatabase } from '@holdpoint/testing';
import { auditService } from './index';

export const SECRET = 'a secret that is long enough to be one';

/** A real database and broker, with no gate-service: the tests write the log themselves. */
export async function installation() {
  const [database, broker] = await Promise.all([testDatabase(), testBroker()]);
  const migrations = migrationsOf(LOG_TABLES);
  const sql = await Database.open({ url: database.url, schema: 'gate', migrations });
  const bus = await NatsBus.connect({
    url: broker.url,
    name: 'test',
    logger: Logger.create('test', 'silent'),
  });
  const services = [];
  const stopServices = () => Promise.all(services.splice(0).map((service) => service.stop()));
  let workspaces = 0;
  return {
    sql,
    bus,
    stopServices,
    async start(settings = {}) {
      const env = {
        NATS_URL: broker.url,
        DATABASE_URL: database.url,
        HOLDPOINT_LOG_LEVEL: 'silent',
        HOLDPOINT_SIGNING_KEY: SECRET,
        HOLDPOINT_COMPARE_EVERY_SECONDS: '1',
        ...settings,
      };
      services.push(await startService(auditService, { env, listen: { host: '127.0.0.1', port: 0 } }));
      return services.at(-1);
    },
    async newLog(events) {
      const log = new TestLog(sql, bus, `w${workspaces++}`);
      await sql.query("INSERT INTO gate.workspaces VALUES ($1, 0, '')", [log.workspace]);
      await log.append(events);
      return log;
    },
    async dispose() {
      await stopServices();
      await Promise.all([bus.close(), sql.close()]);
      await Promise.all([broker.dispose(), database.drop()]);
    },
  };
}

class TestLog {
  constructor(
    private sql,
    private bus,
    readonly workspace,
  ) {}

  append(count) {
    return this.sql.query(
      `WITH head AS (UPDATE gate.workspaces SET position = position + $2 WHERE name = $1 RETURNING position)
       INSERT INTO gate.events (workspace, position, stream, version, type, body)
       SELECT $1, n, 'gate-' || n, 1, 'holdpoint.gate.requested.v1', gen_random_uuid()
       FROM head, generate_series(position - $2 + 1, position) n`,
      [this.workspace, count],
    );
  }

  /** As a superuser would. `$1` is the workspace. */
  tamper(statement, ...values) {
    return this.sql.transaction(async (sql) => {
      await sql.query('ALTER TABLE gate.events DISABLE TRIGGER ALL');
      await sql.query(statement, [this.workspace, ...values]);
      await sql.query('ALTER TABLE gate.events ENABLE TRIGGER ALL');
    });
  }

  ask(command, request = {}) {
    return this.bus.request(
      COMMANDS[command],
      { workspace: this.workspace, ...request },
      { timeoutMs: 20_000 },
    );
  }

  async checkpoint() {
    const { checkpoint, key } = await this.ask('readCheckpoint');
    return openNote(readNotes(checkpoint)[0], [readVerifierKey(key)]);
  }

  signed(size) {
    return eventually(
      async () => {
        const checkpoint = await this.checkpoint();
        expect(checkpoint.size).toBe(size);
        return checkpoint;
      },
      { timeoutMs: 50_000 },
    );
  }

  reaches(state) {
    return eventually(async () => expect(await this.ask('readAuditState')).toMatchObject(state));
  }

  alerts(kind, position) {
    return this.reaches({
      status: 'alert',
      alerts: expect.arrayContaining([expect.objectContaining({ kind, position, endedAt: null })]),
    });
  }

  async lines() {
    const rows = await this.sql.query('SELECT body FROM gate.events WHERE workspace = $1 ORDER BY position', [
      this.workspace,
    ]);
    return rows.map(({ body }) => body);
  }

  async root(size) {
    return rootOf((await this.lines()).slice(0, size).map((line) => leafOf(line)));
  }
}

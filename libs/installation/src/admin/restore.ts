import { allOrigins, retireOrigins } from '@holdpoint/audit-service';
import { amount } from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import {
  BadBackup,
  checkBackup,
  type Chunks,
  inSession,
  isBehindPooler,
  load,
  lockSchema,
  migrateIn,
  type Schema,
  type Session,
  type Sql,
} from '@holdpoint/database';
import {
  type Carried,
  carryRemovals,
  LaterChanges,
  markStreamsStale,
  readAccessEvents,
  settleRestoredLog,
  type WayIn,
} from '@holdpoint/gate-service';
import { dropWebhooks } from '@holdpoint/notifier-webhook';
import { logSizes } from './backup';
import { folderOfDatabase, prepareCredentials } from './credentials';
import { type Installation, withDatabase } from './database';
import { keyWarnings } from './restore-keys';
import { loadSchemas } from './schemas';

export interface RestoreOptions {
  overwrite?: boolean;
  inPlace?: boolean;
  servicesStopped?: boolean;
}

interface Workspace {
  name: string;
  events: number;
  gatesWithdrawn: number;
  grantsEnded: number;
  /** Null where the database had no later record of it. */
  carried: Carried[] | null;
  wayIn: WayIn | null;
}

export interface Restored {
  /** Null if the database was restored by other means. */
  takenAt: string | null;
  leftOut: string[];
  workspaces: Workspace[];
  /** The size of each log that the database had. */
  before: Map<string, number>;
  aboutKeys: string[];
  /** Where new tokens were written. */
  credentialsFile: string | undefined;
}

export const checkRestorable = async (backup: Chunks) =>
  checkBackup(backup, await loadSchemas()).catch(refuse);

function refuse(error: unknown): never {
  throw error instanceof BadBackup ? new CliError('invalid', `${error.message} Nothing was changed.`) : error;
}

function cannotCarry(): never {
  throw new CliError(
    'invalid',
    "The database's own log cannot be read, so what was removed after the backup would come back. Nothing was changed. To accept that, restore into an empty database or a new folder.",
  );
}

/** One transaction, so that no service can ever see the old approvals without their withdrawals. */
export async function restore(
  installation: Installation,
  backup: Chunks | undefined,
  options: RestoreOptions,
): Promise<Restored> {
  const [schemas, folder] = [await loadSchemas(), folderOfDatabase(installation)];
  const { restored, saveCredentials } = await withDatabase(
    installation,
    (url) =>
      inSession(url, 'write', async (session) => {
        if (!options.servicesStopped) await refusePooler(session);
        await keepServicesOut(session, schemas);
        const [before, origins] = [await logSizes(session), await allOrigins(session)];
        checkTarget(before, options);
        const replaced = backup && (await readAccessEvents(session).catch(cannotCarry));
        const loaded = backup ? await load(session, backup, schemas) : await migrateOnly(session, schemas);
        const workspaces = await settle(session, loaded.takenAt, origins, replaced);
        const saveCredentials = await prepareCredentials(session, folder, before.size === 0);
        const aboutKeys = await keyWarnings(session, folder);
        return { restored: { ...loaded, workspaces, before, aboutKeys }, saveCredentials };
      }).catch(refuse),
    { mustBeStopped: true, create: backup !== undefined },
  );
  return { ...restored, credentialsFile: await saveCredentials?.() };
}

/** There the restore may be lent the very connection that the services use. */
async function refusePooler(session: Session): Promise<void> {
  if (!(await isBehindPooler(session))) return;
  throw new CliError(
    'configuration',
    'DATABASE_URL leads to a connection pooler, which can hide a running service. Give it the address of Postgres itself. If you have none, stop every service and add --services-stopped.',
  );
}

/** A service that starts from now on waits for its schema's lock. One that runs always has a connection. */
async function keepServicesOut(sql: Sql, schemas: Schema[]): Promise<void> {
  for (const { schema } of schemas) await lockSchema(sql, schema);
  const running = await sql.query<{ name: string }>(
    `SELECT DISTINCT application_name AS name FROM pg_stat_activity
     WHERE datname = current_database() AND application_name LIKE 'holdpoint %' AND pid <> pg_backend_pid() ORDER BY 1`,
  );
  if (running.length === 0) return;
  throw new CliError(
    'conflict',
    `Services are connected to the database (${running.map(({ name }) => name).join(', ')}). Stop them all, and run this again.`,
  );
}

function checkTarget(sizes: Map<string, number>, { inPlace, overwrite }: RestoreOptions): void {
  if (inPlace && sizes.size === 0)
    throw new CliError('notFound', 'The database has no workspace. Check DATABASE_URL or --data.');
  if (inPlace || overwrite || sizes.size === 0) return;
  const events = [...sizes.values()].reduce((sum, size) => sum + size);
  throw new CliError(
    'conflict',
    `The database has ${amount(events, 'event')} in ${amount(sizes.size, 'workspace')}, which a restore would replace for good. Back it up first, and then add --overwrite.`,
  );
}

async function migrateOnly(session: Session, schemas: Schema[]) {
  for (const schema of schemas) await migrateIn(session, schema);
  return { takenAt: null, leftOut: [] };
}

async function settle(
  sql: Session,
  backupAt: string | null,
  before: Awaited<ReturnType<typeof allOrigins>>,
  replaced: Awaited<ReturnType<typeof readAccessEvents>> | undefined,
) {
  const surviving = new Set((await allOrigins(sql)).map(({ origin }) => origin));
  // Auditors may also hold checkpoints of origins that began after the backup.
  const ended = [...(await retireOrigins(sql)), ...before.filter(({ origin }) => !surviving.has(origin))];
  const restored = replaced?.size ? await readAccessEvents(sql) : undefined;
  const workspaces: Restored['workspaces'] = [];
  for (const [name, events] of await logSizes(sql)) {
    const retiredOrigins = ended.filter(({ workspace }) => workspace === name).map(({ origin }) => origin);
    // A workspace's first event is what says that it has been set up.
    if (events === 0) continue;
    const settled = await settleRestoredLog(sql, name, { backupAt, retiredOrigins });
    const later = new LaterChanges(replaced?.get(name), restored?.get(name));
    const { carried, wayIn } = await carryRemovals(sql, name, later);
    await dropWebhooks(sql, name, [...later.removedWebhooks.keys()]);
    workspaces.push({ name, events, ...settled, carried: later.isSameWorkspace ? carried : null, wayIn });
  }
  await markStreamsStale(sql);
  return workspaces;
}

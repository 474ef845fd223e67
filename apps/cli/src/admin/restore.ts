import { allOrigins, retireOrigins } from '@holdpoint/audit-service';
import { amount, good, line } from '@holdpoint/console';
import {
  BadBackup,
  checkBackup,
  type Chunks,
  inSession,
  isBehindPooler,
  load,
  lockSchema,
  migrateIn,
  type Session,
  type Sql,
} from '@holdpoint/database';
import {
  carryRemovals,
  LaterChanges,
  markStreamsStale,
  readAccessEvents,
  settleRestoredLog,
} from '@holdpoint/gate-service';
import { dropWebhooks } from '@holdpoint/notifier-webhook';
import type { Command } from 'commander';
import { readChunks } from '@holdpoint/history/files';
import { Progress } from '../audit/progress';
import { CliError, type Output, outputOf } from '../frame';
import { withDatabase } from '../server/operate';
import { logSizes } from './backup';
import { prepareCredentials } from './credentials';
import { keyWarnings } from './restore-keys';
import { type Restored, showRestored } from './restore-report';
import { SCHEMAS } from './schemas';

interface Options {
  overwrite?: boolean;
  inPlace?: boolean;
  check?: boolean;
  servicesStopped?: boolean;
}

export async function restore(file: string | undefined, command: Command): Promise<void> {
  const [options, output] = [command.opts<Options>(), outputOf(command)];
  if ((file === undefined) !== (options.inPlace === true))
    throw new CliError(
      'usage',
      'Name a backup file, or give --in-place for a database that was restored by other means. Not both.',
    );
  if (file === undefined) return run(command, undefined);

  let backup = await open(file);
  // A pipe can be read only once. The transaction then does what this first reading does for a file.
  if (options.check || backup.size > 0) {
    const { takenAt } = await checkBackup(progress(output, 'Checking', backup), SCHEMAS).catch(refuse);
    if (options.check)
      return output.result({ file, takenAt }, [
        line(good('Whole.'), ` It was taken at ${takenAt}, and this version can restore it.`),
      ]);
    backup = await open(file);
  }
  return run(command, progress(output, 'Restoring', backup));
}

type Opened = { chunks: AsyncIterable<Uint8Array>; size: number };

async function open(file: string): Promise<Opened> {
  if (file !== '-') return readChunks(file);
  if (process.stdin.isTTY) throw new CliError('usage', 'Pipe a backup in, or name its file.');
  return { chunks: process.stdin, size: 0 };
}

const progress = (output: Output, doing: string, { chunks, size }: Opened) =>
  new Progress(output, doing).ofBytes(chunks, size);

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
async function run(command: Command, backup: Chunks | undefined): Promise<void> {
  const { restored, saveCredentials } = await withDatabase(
    command,
    (url) =>
      inSession(url, 'write', async (session) => {
        if (!command.opts<Options>().servicesStopped) await refusePooler(session);
        await keepServicesOut(session);
        const [before, origins] = [await logSizes(session), await allOrigins(session)];
        checkTarget(before, command.opts<Options>());
        const replaced = backup && (await readAccessEvents(session).catch(cannotCarry));
        const loaded = backup ? await load(session, backup, SCHEMAS) : await migrateOnly(session);
        const workspaces = await settle(session, loaded.takenAt, origins, replaced);
        const saveCredentials = await prepareCredentials(session, command, before.size === 0);
        const aboutKeys = await keyWarnings(session, command);
        return { restored: { ...loaded, workspaces, before, aboutKeys }, saveCredentials };
      }).catch(refuse),
    { mustBeStopped: true, create: backup !== undefined },
  );
  showRestored(command, restored, await saveCredentials?.());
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
async function keepServicesOut(sql: Sql): Promise<void> {
  for (const { schema } of SCHEMAS) await lockSchema(sql, schema);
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

function checkTarget(sizes: Map<string, number>, { inPlace, overwrite }: Options): void {
  if (inPlace && sizes.size === 0)
    throw new CliError('notFound', 'The database has no workspace. Check DATABASE_URL or --data.');
  if (inPlace || overwrite || sizes.size === 0) return;
  const events = [...sizes.values()].reduce((sum, size) => sum + size);
  throw new CliError(
    'conflict',
    `The database has ${amount(events, 'event')} in ${amount(sizes.size, 'workspace')}, which a restore would replace for good. Back it up first, and then add --overwrite.`,
  );
}

async function migrateOnly(session: Session) {
  for (const schema of SCHEMAS) await migrateIn(session, schema);
  return { takenAt: null, leftOut: [] };
}

async function settle(
  sql: Session,
  backupAt: string | null,
  before: Awaited<ReturnType<typeof allOrigins>>,
  replaced: Awaited<ReturnType<typeof readAccessEvents>> | undefined,
) {
  const kept = new Set((await allOrigins(sql)).map(({ origin }) => origin));
  // Auditors may also hold checkpoints of origins that began after the backup.
  const ended = [...(await retireOrigins(sql)), ...before.filter(({ origin }) => !kept.has(origin))];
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

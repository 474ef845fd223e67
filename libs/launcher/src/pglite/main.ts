// The embedded database's own process: main.js DATA SOCKET MARKER. Nothing else loads PGlite.
import { once } from 'node:events';
import { existsSync, rmSync, writeSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { renameDurably, syncTree } from '../files';
import { SharedSession } from './shared-session';
import { SyncedFs } from './synced-fs';
import { keepUp, UPKEEP_EVERY_MS } from './upkeep';

const SETTINGS = {
  fsync: 'on',
  // The default is fdatasync, which does nothing in this build.
  wal_sync_method: 'fsync',
  shared_buffers: '32MB',
  min_wal_size: '32MB',
  max_wal_size: '128MB',
  // An ERROR line can quote a parameter, and its client is told anyway. LOG ranks above ERROR here.
  log_min_messages: 'log',
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
};

function log(text: string): void {
  try {
    writeSync(1, `${text}\n`);
  } catch {
    // The disk is full. Thrown from here, that would unwind Postgres in the middle of its work.
  }
}

/** Made aside and renamed into place, so that an interruption leaves no half of one. */
async function create(data: string): Promise<void> {
  const draft = `${data}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft, { initDbStartParams: ['--locale=C', '--encoding=UTF8'] })).close();
  await syncTree(draft);
  await renameDurably(draft, data);
}

function open(data: string): Promise<PGlite> {
  const settings = Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  return PGlite.create({
    fs: new SyncedFs(data),
    // -F turns fsync off.
    startParams: [...PGlite.defaultStartParams.filter((word) => word !== '-F'), ...settings],
    onStderr(line: string) {
      log(line);
      // Postgres would end here, and PGlite would carry on with a session that is broken.
      if (/\b(FATAL|PANIC): /.test(line)) process.exit(1);
      return false;
    },
  });
}

async function serve(data: string, socketPath: string): Promise<void> {
  const interrupted = once(process, 'SIGINT');
  // The launcher's watcher may interrupt a second time.
  process.on('SIGINT', () => undefined).umask(0o077);
  if (!existsSync(data)) await create(data);
  const database = await open(data);
  // Postgres's alarms run on the global setTimeout. The one for a client that idles in a transaction ends the
  // session, which here is the whole database. SharedSession ends only that client.
  Object.assign(globalThis, { setTimeout: () => undefined });
  const execute = (request: Buffer) => {
    const chunks: Buffer[] = [];
    // It has finished by the time it returns. Its synchronous sibling would also parse, and keep, every answer.
    database
      .execProtocolRawStream(request, {
        syncToFs: false,
        onRawData: (bytes) => chunks.push(Buffer.from(bytes)),
      })
      .catch(fail);
    return Buffer.concat(chunks);
  };
  const session = new SharedSession(execute);
  const upkeep = setInterval(() => session.between(() => keepUp(execute)), UPKEEP_EVERY_MS);

  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    session.accept(socket);
  });
  await once(server.listen(socketPath), 'listening');
  log('Ready for connections.');

  await interrupted;
  clearInterval(upkeep);
  server.close();
  sockets.forEach((socket) => socket.destroy());
  await new Promise<void>((resolve) => session.between(resolve));
  rmSync(dirname(socketPath), { recursive: true, force: true });
  keepUp(execute);
  await database.close();
}

function fail(error: unknown): never {
  log(String(error));
  process.exit(1);
}

serve(process.argv[2]!, process.argv[3]!).then(() => process.exit(0), fail);

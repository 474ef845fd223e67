import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, execute, freePort } from '@holdpoint/testing';
import { daemonPath } from './daemons.fixture';

/** PgBouncer in transaction mode, in front of one database, with `poolSize` connections to it. */
export async function pgBouncer(databaseUrl: string, poolSize: number) {
  const program = daemonPath('pgbouncer');

  const [direct, pooled] = [new URL(databaseUrl), new URL(databaseUrl)];
  pooled.host = `127.0.0.1:${await freePort()}`;
  // It will not run as root, and the run's own folder is closed to other users.
  const asUser = process.getuid?.() === 0 ? ['-u', 'nobody'] : [];
  const folder = await mkdtemp(join(tmpdir(), 'holdpoint-pgbouncer-'));
  await chmod(folder, 0o755);
  const [config, users] = [join(folder, 'pgbouncer.ini'), join(folder, 'users.txt')];
  await writeFile(users, `"${direct.username}" "${decodeURIComponent(direct.password)}"\n`);
  const settings = {
    listen_addr: pooled.hostname,
    listen_port: pooled.port,
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    auth_file: users,
    pool_mode: 'transaction',
    default_pool_size: poolSize,
  };
  const database = `${direct.pathname.slice(1)} = host=${direct.hostname} port=${direct.port || 5432}`;
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  await writeFile(config, ['[databases]', database, '[pgbouncer]', ...lines, ''].join('\n'));

  let child: ChildProcess | undefined;
  const start = async () => {
    child = spawn(program, ['-q', ...asUser, config], { stdio: 'inherit' });
    await eventually(() => execute(pooled.href, 'SELECT'));
  };
  const kill = async () => {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  };
  await start();
  return { url: pooled.href, start, kill, dispose: () => kill().then(() => rm(folder, { recursive: true })) };
}

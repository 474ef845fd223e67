import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PrivateServer } from '@holdpoint/launcher';
import { postgresSocket, RUN_FOLDER_VARIABLE, testRun, type PostgresAnswer } from './servers-run';

/** Jest skips its teardown when it is killed. This waits for that, lets the servers stop, and tidies up. */
const SWEEP = 'read -r _; for _ in 1 2 3; do sleep 1; rm -rf "$1"; done';

/**
 * Makes the run's folder and offers its one Postgres on a socket there. The server starts when the first
 * test asks for it, so a run of unit tests pays nothing.
 */
export default async function globalSetup(): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'holdpoint-test-'));
  process.env[RUN_FOLDER_VARIABLE] = folder;
  const sweeper = spawn('/bin/sh', ['-c', SWEEP, 'holdpoint-sweeper', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });

  let postgres: Promise<PrivateServer> | undefined;
  const offer = createServer((socket) => {
    const answer = (message: PostgresAnswer) => socket.end(JSON.stringify(message));
    socket.on('error', () => socket.destroy());
    postgres ??= import('@holdpoint/launcher').then(async ({ startPostgres }) => {
      const server = await startPostgres({ folder });
      server.child.onUnaskedExit((error) => console.error(error.message));
      return server;
    });
    postgres.then(
      ({ url }) => answer({ url }),
      (error: Error) => answer({ error: error.message }),
    );
  });
  await once(offer.listen(postgresSocket()), 'listening');

  testRun.end = async () => {
    offer.close();
    await (await postgres?.catch(() => undefined))?.stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    sweeper.kill('SIGKILL');
  };
}

/** For a script that uses the test servers outside Jest. */
export async function withTestServers<T>(work: () => Promise<T>): Promise<T> {
  await globalSetup();
  return work().finally(() => testRun.end?.());
}

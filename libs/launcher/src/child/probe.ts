// Whether a server answers. Its log cannot say: a hung server writes nothing, and nor does one on a full disk.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { connect, type NetConnectOpts } from 'node:net';

export const ANSWER_WITHIN_MS = 3000;

/** Postgres's SSLRequest, which it answers with one byte, needs no password for, and does not log. */
export const POSTGRES_GREETING = Buffer.from([0, 0, 0, 8, 4, 210, 22, 47]);

/** The first that the server says to `greeting`, or nothing if it is silent or away. */
export async function answerAt(
  address: NetConnectOpts,
  greeting: Buffer | string,
  signal?: AbortSignal,
): Promise<string> {
  const socket = connect(address)
    .setTimeout(ANSWER_WITHIN_MS)
    .on('error', () => undefined);
  const giveUp = () => socket.destroy(new Error('No answer'));
  socket.on('timeout', giveUp).on('end', giveUp).write(greeting);
  try {
    return String((await once(socket, 'data', { signal }))[0]);
  } catch {
    return '';
  } finally {
    socket.destroy();
  }
}

/** A text that changes as a process uses the processor. */
export function processorTimeOf(pid: number | undefined): string {
  if (process.platform !== 'linux')
    return spawnSync('/bin/ps', ['-o', 'time=', '-p', `${pid}`], { encoding: 'utf8' }).stdout;
  try {
    // User and system time, counted from the end of its name.
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').pop()!.split(' ').slice(11, 13).join();
  } catch {
    return '';
  }
}

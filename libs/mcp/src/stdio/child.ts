import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { statusOf } from '@holdpoint/command-runner';
import { CliError } from '@holdpoint/contracts/cli-error';
import { linesOf, writeLine } from './lines';

/** Between the steps of a shutdown: the end of its input, SIGTERM and SIGKILL. A client gives us about four seconds. */
const STEP_MS = 1500;

/** A server that is spoken to in lines. */
export interface LineServer {
  /** Never waits: behind a server that does not read, we must still see a cancellation, or the client go. */
  send(line: string): void;
  lines: AsyncIterable<Buffer | string>;
  /** The status that a shell would give. */
  exit: Promise<number>;
  stop(): Promise<number>;
}

export async function startChild([program = '', ...args]: string[]): Promise<LineServer> {
  // With our token the server could ask in the agent's name, and with the data folder decide.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^HOLDPOINT_/i.test(name)));
  let child: ChildProcessByStdio<Writable, Readable, null>;
  try {
    child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
    await once(child, 'spawn');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === 'ENOENT' ? 'was not found. Give its full path' : `cannot be run (${code})`;
    throw new CliError('notFound', `The MCP server "${program}" ${why}.`);
  }
  // Its exit says all that a broken pipe would.
  child.stdin.on('error', () => undefined);
  const exit = new Promise<number>((resolve) =>
    child.once('exit', (code, signal) => resolve(signal ? statusOf(signal) : (code ?? 1))),
  );

  function stop(): Promise<number> {
    child.stdin.end();
    setTimeout(() => child.kill('SIGTERM'), STEP_MS).unref();
    setTimeout(() => child.kill('SIGKILL'), 2 * STEP_MS).unref();
    return exit;
  }
  return { send: (line) => void writeLine(child.stdin, line), lines: linesOf(child.stdout), exit, stop };
}

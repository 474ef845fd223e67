import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { statusOf } from '@holdpoint/command-runner';
import { CliError } from '@holdpoint/contracts/cli-error';

/** Between the steps of a shutdown: the end of its input, SIGTERM and SIGKILL. A client gives us about four seconds. */
const STEP_MS = 1500;

/** `exit` is the status that a shell would give. */
export async function startUpstream([program = '', ...args]: string[]) {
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
  return { input: child.stdin, output: child.stdout, exit, stop };
}

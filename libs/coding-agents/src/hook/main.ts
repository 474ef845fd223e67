// `holdpoint hook NAME`. Every way out of this process prints an answer, and every fault prints a deny.
import { closeSync, existsSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { GateApi } from '@holdpoint/client/runner';
import { readJson, writeJson } from '@holdpoint/contracts/json';
import type { CodingAgent } from '../agents';
import { agentCredentials, ownFolder, setupCommand } from './credentials';
import { Signalled } from './dialogs';
import { fileMemory } from './file-memory';
import { HookFlow } from './flow';
import { lightFetch } from './light-fetch';
import { hookOptions } from './options';
import type { HookProtocol } from './protocol';
import { failure } from './words';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** The agent blocks the call on this status, whatever was printed. */
const BLOCKING_STATUS = 2;
const INPUT_SECONDS = 10;
const MAX_INPUT_BYTES = 64 * 2 ** 20;
/** A tool's response may be nested deeper than an ask may. */
const MAX_INPUT_DEPTH = 1000;
const CONNECT_SECONDS = 2;
/** For withdrawing the gate after a deny. Past it, the lease does that. */
const CLEAN_UP_MS = 4000;
const WATCH_EVERY_MS = 1000;
const RANDOM = '/dev/urandom';

export async function runHook(codingAgent: CodingAgent, args: string[]): Promise<void> {
  const { protocol } = await codingAgent.hook();
  void new HookProcess(codingAgent, protocol).run(args);
}

class HookProcess {
  private readonly interrupt = new AbortController();
  private readonly parentPid = process.ppid;
  private input: unknown;
  private printed: Promise<unknown> | undefined;
  private watcher: NodeJS.Timeout | undefined;

  constructor(
    private readonly codingAgent: CodingAgent,
    private readonly protocol: HookProtocol,
  ) {}

  async run(args: string[]): Promise<void> {
    process.on('uncaughtException', (error) => this.giveUp(error));
    for (const signal of SIGNALS) process.on(signal, () => this.giveUp(new Signalled(signal)));
    try {
      this.print(await this.answer(args));
    } catch (error) {
      this.print(failure(this.protocol, this.input, error));
    }
    await this.exit();
  }

  private async answer(args: string[]): Promise<unknown> {
    const { name, title } = this.codingAgent;
    const options = hookOptions(args);
    const timeOut = () => this.giveUp(new Error(`Nobody decided within ${options.timeoutSeconds} s.`));
    setTimeout(timeOut, Math.max(0, options.timeoutSeconds - process.uptime()) * 1000);
    if (process.stdin.isTTY)
      throw new Error(`This command is for ${title} to run: see ${setupCommand(name)}.`);
    this.input = await readInput(this.interrupt.signal);

    const api = new GateApi({ ...agentCredentials(name, options), fetch: lightFetch });
    const flow = new HookFlow(this.protocol, api, fileMemory(join(ownFolder(name), 'sessions')), {
      root: this.protocol.rootVariable && process.env[this.protocol.rootVariable],
      leaseSeconds: options.leaseSeconds,
      connectSeconds: CONNECT_SECONDS,
      random: process.platform !== 'win32' && existsSync(RANDOM) ? kernelRandom : undefined,
      onPending: () => this.watchCaller(),
    });
    return flow.answer(this.input, this.interrupt.signal);
  }

  /** A hook that outlived the agent would renew its lease, and keep a card alive that nothing waits for. */
  private watchCaller(): void {
    this.watcher ??= setInterval(() => {
      if (this.parentPid !== process.ppid || !isHeard())
        this.giveUp(new Error(`${this.codingAgent.title} has gone.`));
    }, WATCH_EVERY_MS);
  }

  /** The deny goes first, because nothing says that we will be left the time to withdraw the gate. */
  private giveUp(error: unknown): void {
    this.print(failure(this.protocol, this.input, error));
    this.interrupt.abort(error);
    setTimeout(() => void this.exit(), CLEAN_UP_MS);
  }

  private print(output: unknown): void {
    const text = `${writeJson(output)}\n`;
    this.printed ??= new Promise<void>((resolve) => {
      const done = (error?: Error | null) => {
        if (error) process.exitCode = BLOCKING_STATUS;
        resolve();
      };
      process.stdout.on('error', done).write(text, done);
    });
  }

  private async exit(): Promise<void> {
    await this.printed;
    process.exit();
  }
}

/** WebCrypto would hold up the request for as long as the server takes to answer it. */
function kernelRandom(bytes: number): string {
  const [buffer, file] = [Buffer.alloc(bytes), openSync(RANDOM, 'r')];
  const read = readSync(file, buffer);
  closeSync(file);
  if (read < bytes) throw new Error(`${RANDOM} gives no random bytes.`);
  return buffer.toString('hex');
}

/** A shell may stand between us and the agent, and outlive it too. Only a write tells that a pipe's reader has gone. */
function isHeard(): boolean {
  try {
    writeSync(2, ' ');
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'EPIPE';
  }
}

async function readInput(signal: AbortSignal): Promise<unknown> {
  const { stdin } = process;
  const chunks: Buffer[] = [];
  let bytes = 0;
  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve, reject) => {
    const fail = (why: string) => reject(new Error(`The hook's input ${why}.`));
    timer = setTimeout(fail, INPUT_SECONDS * 1000, `did not end within ${INPUT_SECONDS} s`);
    signal.addEventListener('abort', () => fail('was cut short'));
    stdin.on('end', resolve).on('error', reject);
    stdin.on('data', (chunk: Buffer) => {
      if ((bytes += chunk.length) > MAX_INPUT_BYTES) fail('is over 64 MiB');
      else chunks.push(chunk);
    });
  }).finally(() => clearTimeout(timer));
  try {
    return readJson(Buffer.concat(chunks).toString(), MAX_INPUT_DEPTH);
  } catch (error) {
    throw new Error(`The hook's input is not JSON: ${(error as Error).message}.`, { cause: error });
  }
}

// A person's machine with one real coding agent on it: a home of its own, an empty environment and only loopback.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';
import { scriptedModel } from './model.fixture';
import { INSTALLED, type Program } from './programs.fixture';

/** An agent may start slowly while others do. */
export const PATIENCE = { timeoutMs: 180_000 };

/** The preset holds it, it is no danger, and it runs no file. Each run adds a letter to the file `mark`. */
export const marking = (mark: string) => `node -e "fs.appendFileSync('${mark}', 'x')"`;

/** The process of the hook that is waiting, among those that this one started. */
export function hookOf(pid: number): number | undefined {
  const proc = (path: string) => readFileSync(`/proc/${pid}/${path}`, 'utf8');
  try {
    if (proc('cmdline').includes(`\0${HOLDPOINT_BIN}\0hook\0`)) return pid;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => proc(`task/${task}/children`).match(/\d+/g) ?? [],
    );
    return children.map((child) => hookOf(Number(child))).find(Boolean);
  } catch {
    // It has ended meanwhile.
    return undefined;
  }
}

const live = new Set<ChildProcess>();

/** One server and one model, for all the desks of a spec. */
export async function openOffice(env = {}) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('Real agents must have no network but loopback. Run them with `npm run test:agents`.');
  const [stack, model] = await Promise.all([startStack({ env }), scriptedModel()]);
  const office = {
    stack,
    model,
    admin: new Holdpoint({ url: stack.url, token: stack.adminToken }),
    desk: (program: Program) => new Desk(office, program),
    async close() {
      // Each leads a group, which has its hooks and tools too.
      for (const child of live) process.kill(-child.pid!, 'SIGKILL');
      model.close();
      await stack.stop();
    },
  };
  return office;
}

export class Desk {
  readonly home = realpathSync(tempFolder());
  readonly project = join(this.home, 'work', 'shop');
  /** The name that it asks as, so that desks share no policy and no gates. */
  readonly agent: string;
  /** All that a program here is given. */
  readonly env: Record<string, string>;

  constructor(
    private readonly office,
    readonly program: Program,
  ) {
    const { home, project } = this;
    const { env, files } = program.offline({ modelUrl: office.model.url, home, project });
    const bin = join(home, 'bin');
    this.agent = `${program.name}-${randomUUID().slice(0, 8)}`;
    this.env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, SHELL: '/bin/bash', LANG: 'C.UTF-8', ...env };
    for (const folder of [project, bin]) mkdirSync(folder, { recursive: true });
    symlinkSync(join(INSTALLED, program.file), join(bin, program.bin));
    symlinkSync(process.execPath, join(bin, 'node'));
    for (const [path, content] of Object.entries(files)) this.write(join(home, path), content);
  }

  /** A relative path is in the project. */
  write(path: string, content: string | object): void {
    const file = path.startsWith('/') ? path : join(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }

  /** How often the command `marking(mark)` has run. */
  timesRun(mark: string): number {
    const file = join(this.project, mark);
    return existsSync(file) ? readFileSync(file).length : 0;
  }

  /** Starts any program in the project. `output` grows while it runs. */
  spawn(command: string, args: string[], env = {}) {
    const child = spawn(command, args, {
      cwd: this.project,
      env: { ...this.env, PWD: this.project, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    const run = {
      pid: child.pid!,
      output: '',
      done: new Promise<{ status: number | null; output: string }>((resolve, reject) => {
        child.on('error', reject).on('exit', () => live.delete(child));
        child.on('close', (status) => resolve({ status, output: run.output }));
      }),
    };
    if (child.pid) live.add(child);
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (run.output += text));
    return run;
  }

  /** The `holdpoint` command, as the admin. */
  holdpoint(...args: string[]) {
    return this.spawn(process.execPath, [HOLDPOINT_BIN, ...args, '--data', this.office.stack.folder]).done;
  }

  async setUp(...flags: string[]): Promise<string> {
    const { status, output } = await this.holdpoint(
      'setup',
      this.program.name,
      '--agent',
      this.agent,
      ...flags,
    );
    if (status !== 0) throw new Error(output);
    return output;
  }

  /**
   * Has the model answer `prompt` with these steps, each a text or a list of calls.
   * `heard()` is the whole of its latest request, as JSON.
   */
  script(steps) {
    const name = randomUUID();
    const requests = this.office.model.play(name, steps);
    return { prompt: `Follow script:${name}`, requests, heard: () => JSON.stringify(requests.at(-1)?.body) };
  }

  /** Runs the agent on one prompt, with no terminal. */
  start(steps, args: string[] = [], env = {}) {
    const script = this.script(steps);
    const run = this.spawn(this.program.bin, [...this.program.headless(script.prompt), ...args], env);
    return Object.assign(run, script);
  }

  /** The gates of this desk's agent. */
  async gates(query = {}) {
    return (await this.office.admin.listGates({ agent: this.agent, limit: 500, ...query })).items;
  }

  /** Waits for the open gate whose ask holds this text. */
  pending(text: string, run?: { output: string }) {
    return eventually(async () => {
      const gates = await this.gates({ status: 'pending' });
      const gate = gates.find(({ ask }) => JSON.stringify(ask).includes(text));
      if (!gate) throw new Error(`No gate for ${text} is open.\n${run?.output ?? ''}`);
      return gate;
    }, PATIENCE);
  }
}

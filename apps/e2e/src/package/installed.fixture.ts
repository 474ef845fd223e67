// Packs and installs as a user would, in folders outside the checkout.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  type Credentials,
  credentialsIn,
  eventually,
  freePort,
  registryEnvironment,
  ROOT,
  tempFolder,
} from '@holdpoint/testing';

/** Without what `npm run` and Jest add, which would lead a child back to the checkout. */
const environment = () => ({
  ...Object.fromEntries(
    Object.entries(registryEnvironment()).filter(
      ([name]) => !/^(npm_config_local_prefix|INIT_CWD|NODE_ENV|NODE_PATH)$/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.startsWith(ROOT))
    .join(':'),
});

/** Resolves to the standard output. A failure's message has all that was printed. */
export async function run(cwd: string, [program = '', ...args]: string[], env = {}): Promise<string> {
  const options = { cwd, env: { ...environment(), ...env }, maxBuffer: 2 ** 24 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

export const npmInstall = (cwd: string, ...args: string[]) =>
  run(cwd, ['npm', 'install', '--prefer-offline', '--loglevel=error', '--no-audit', '--no-fund', ...args]);

export function newProject(files: Record<string, string> = {}): string {
  const folder = tempFolder();
  for (const [name, text] of Object.entries({ 'package.json': '{ "private": true }', ...files }))
    writeFileSync(join(folder, name), text);
  return folder;
}

/** The URL of a new repository that holds the checkout as it is, with what is not yet committed. */
export async function gitUrlOfCheckout(): Promise<string> {
  const folder = tempFolder();
  const files = await run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, file), join(folder, file));
  const git = (...args: string[]) =>
    run(folder, ['git', '-c', 'user.name=test', '-c', 'user.email=', '-c', 'commit.gpgsign=false', ...args]);
  await git('init');
  await git('add', '.');
  await git('commit', '--message=Everything');
  return `git+file://${folder}`;
}

/** An installed command, with a data folder and a Claude Code of its own. */
export class Installation {
  readonly folder = tempFolder();
  readonly env = {
    HOLDPOINT_DATA: join(this.folder, 'data'),
    CLAUDE_CONFIG_DIR: join(this.folder, 'claude'),
  };
  private readonly stops: (() => Promise<unknown>)[] = [];

  constructor(private readonly command: string) {}

  get credentials(): Credentials {
    return credentialsIn(this.env.HOLDPOINT_DATA);
  }

  run(...args: string[]): Promise<string> {
    return run(this.folder, [this.command, ...args], this.env);
  }

  /** Leaves it running. Resolves to what it has printed, once that matches. */
  start(args: string[], until: RegExp): Promise<string> {
    const child = spawn(this.command, args, { cwd: this.folder, env: { ...environment(), ...this.env } });
    const exited = once(child, 'exit');
    this.stops.unshift(() => (child.kill(), exited));
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    return eventually(
      () => {
        if (!until.test(output)) throw new Error(`Expected ${until} in:\n${output}`);
        return output;
      },
      { timeoutMs: 120_000 },
    );
  }

  /** Resolves to the banner. */
  async up(): Promise<string> {
    return this.start(['up', '--port', String(await freePort())], /holdpoint run/);
  }

  async stop(): Promise<void> {
    for (const stop of this.stops) await stop();
  }
}

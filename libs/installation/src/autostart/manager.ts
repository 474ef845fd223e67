import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';

/** What a service runs. */
export interface Plan {
  node: string;
  program: string;
  folder: string;
  host: string;
  port: number;
  embedded: boolean;
}

export type State = 'running' | 'failing' | 'stopped';

/** systemd or launchd, for this user or for the system. */
export interface Manager {
  name: string;
  file: string;
  /** Whom it runs as, if not this user. */
  user?: string;
  /** The shell command that shows its output. */
  logs(folder: string): string;
  /** `note` must appear in the file, as a comment. */
  render(plan: Plan, env: Record<string, string>, note: string): string;
  /** Throws unless it can be reached. */
  check(): void;
  /** Makes the user and the folder that the file names. */
  prepare(folder: string): Promise<void>;
  /** Starts it now, afresh, and from now on. Gives a caution if that will not be at boot. */
  start(): Promise<string | undefined>;
  stop(): Promise<void>;
  /** After the file has gone. */
  forget(): void;
  state(): State;
}

export const commandOf = ({ node, program, folder, host, port, embedded }: Plan): string[] => [
  ...[node, program, 'up', '--data', folder, '--host', host, '--port', String(port)],
  ...(embedded ? ['--embedded'] : []),
];

/** What it printed, or nothing if it failed. */
export function attempt(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

export function must(program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8' });
  if (status === 0) return stdout;
  const why = error ? 'it cannot be run' : stderr.trim() || `status ${status}`;
  throw new CliError('configuration', `\`${[basename(program), ...args].join(' ')}\` failed: ${why}`);
}

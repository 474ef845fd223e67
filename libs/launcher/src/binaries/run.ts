import { execFile, type ExecFileOptions } from 'node:child_process';
import { accessSync, constants, readdirSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';

const TIMEOUT_MS = 10 * 60_000;

/** Runs a program to its end and returns what it printed. */
export function run(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const settings = {
    timeout: TIMEOUT_MS,
    maxBuffer: 64 * 1024 * 1024,
    ...options,
    encoding: 'utf8' as const,
  };
  return new Promise((resolve, reject) => {
    execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const reason = stderr.trim().split('\n').slice(-3).join('\n') || `${error.code ?? error.signal}`;
      reject(new Error(`${basename(program)} failed: ${reason}`));
    });
  });
}

/** Relative entries are left out: what runs must not depend on the working directory. */
export const pathFolders = () => (process.env.PATH ?? '').split(delimiter).filter((each) => isAbsolute(each));

export const isOnPath = (program: string) => pathFolders().some((each) => isExecutable(join(each, program)));

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The entries of `parent` whose names match, highest version first. */
export function entriesOf(parent: string, pattern: RegExp): string[] {
  try {
    return readdirSync(parent)
      .filter((name) => pattern.test(name))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(parent, name));
  } catch {
    return [];
  }
}

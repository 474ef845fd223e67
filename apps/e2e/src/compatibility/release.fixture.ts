// Release 0.1.0 itself: its source from this repository's history, on the packages that its lock file names.
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ROOT, tempFolder } from '@holdpoint/testing';
import { run } from '../package/installed.fixture';

const COMMIT = '23601b42e1d626d21504ac864f67cddde54ab52d';

export type Release = Awaited<ReturnType<typeof installRelease>>;

export async function installRelease() {
  const home = tempFolder();
  const archive = join(home, 'source.tar');
  await run(ROOT, ['git', 'archive', '--output', archive, COMMIT]).catch((cause) => {
    throw new Error('This clone lacks release 0.1.0. Run `git fetch --unshallow`.', { cause });
  });
  await run(home, ['tar', '-xf', archive]);
  const quietly = ['--prefer-offline', '--loglevel=error', '--no-audit', '--no-fund'];
  await run(home, ['npm', 'ci', '--omit=dev', '--ignore-scripts', ...quietly]);
  // Only the compiler is today's. The web app keeps nothing in a data folder, and is left out.
  await run(home, [process.execPath, '-e', "require('./tools/build').build()"], {
    NODE_PATH: join(ROOT, 'node_modules'),
  });
  const bin = join(home, 'bin/holdpoint.js');
  return { bin, client: createRequire(bin)('../dist/libs/client/src') };
}

/** Runs a program with no variables but these, and gives what it printed. A failure throws. */
export function printedBy([program, ...args]: string[], env: object, input?: object): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env: { ...env } }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
    child.stdin.end(input && JSON.stringify(input));
  });
}

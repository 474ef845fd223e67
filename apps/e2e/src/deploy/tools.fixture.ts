import { execFile, type ExecFileOptions } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { natsBinary, postgresBinary } from '@holdpoint/launcher';
import { registryEnvironment, HOLDPOINT_BIN, ROOT, tempFolder } from '@holdpoint/testing';

const PACKAGES: Record<string, string> = {
  helm: 'kubernetes-helm from conda-forge',
  'docker-compose': 'docker-compose from conda-forge',
  promtool: "Debian's prometheus",
};

/** Runs a program to its end and resolves to its standard output. A failure's message has all that it printed. */
export function run(
  program: string,
  args: string[],
  { input, ...options }: ExecFileOptions & { input?: string } = {},
): Promise<string> {
  const settings = { cwd: ROOT, env: registryEnvironment(), ...options, encoding: 'utf8' as const };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === 'ENOENT')
        reject(new Error(`This test needs ${program} on the PATH. Install ${PACKAGES[program] ?? 'it'}.`));
      else reject(new Error(`${program} exited with ${error.code ?? error.signal}:\n${stdout}${stderr}`));
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** A PATH with what the images have on theirs. */
export async function imagePath(): Promise<string> {
  const bin = tempFolder();
  symlinkSync(HOLDPOINT_BIN, join(bin, 'holdpoint'));
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync((await natsBinary()).path, join(bin, 'nats-server'));
  const postgres = await postgresBinary({ home: bin, data: bin });
  return [bin, dirname(postgres.path), process.env.PATH].join(delimiter);
}

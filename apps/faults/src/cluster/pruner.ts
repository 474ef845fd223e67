import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { cleanEnvironment } from '@holdpoint/testing';

const GIVE_UP_AFTER_MS = 30_000;

/** `holdpoint admin prune`, as an operator runs it beside the services. */
export class Pruner {
  private readonly archive: string;

  constructor(
    private readonly command: string,
    folder: string,
    private readonly place: () => { data: string; databaseUrl: string },
  ) {
    this.archive = join(folder, 'archive');
    mkdirSync(this.archive);
  }

  /** Resolves to whether it ran to its end. `killAfterMs` counts from its first write to the archive. */
  async run(signal: AbortSignal, killAfterMs?: number): Promise<boolean> {
    const { data, databaseUrl } = this.place();
    const args = [
      'admin',
      'prune',
      '--before',
      new Date().toISOString(),
      '--archive',
      this.archive,
      '--data',
      data,
    ];
    const child = spawn(process.execPath, [this.command, ...args], {
      env: { ...cleanEnvironment(), DATABASE_URL: databaseUrl },
      ...{ stdio: 'ignore', signal, timeout: GIVE_UP_AFTER_MS, killSignal: 'SIGKILL' },
    });
    const watcher = watch(this.archive, (_, name) => {
      if (killAfterMs !== undefined && name?.endsWith(`.${child.pid}.partial`))
        setTimeout(() => child.kill('SIGKILL'), killAfterMs);
    });
    await once(child, 'exit').catch(() => undefined);
    watcher.close();
    return child.exitCode === 0;
  }

  /** The log with each pruned event put back. The audit rule shows whether they are the ones that were signed. */
  restored(log: readonly string[]): string[] {
    const archived = readdirSync(this.archive)
      .filter((name) => name.endsWith('.gz'))
      .flatMap((name) =>
        gunzipSync(readFileSync(join(this.archive, name)))
          .toString()
          .trimEnd()
          .split('\n'),
      );
    const lines = new Map(
      archived.map((line) => [Number((JSON.parse(line) as { position: string }).position), line]),
    );
    return log.map((line, index) => (line.startsWith('{"position"') && lines.get(index + 1)) || line);
  }
}

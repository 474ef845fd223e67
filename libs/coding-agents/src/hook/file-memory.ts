import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Remembered, SessionMemory } from './inbox';

/** As long as Claude Code keeps a session, unless it is told otherwise. */
const KEEP_MS = 30 * 86_400_000;

/** Each event is a process of its own. A file for each value, so that parallel hooks never undo each other's writes. */
export function fileMemory(folder: string): SessionMemory {
  const fileOf = (sessionId: string, what: Remembered) =>
    join(folder, `${Buffer.from(sessionId).toString('base64url')}.${what}`);
  const makeFolder = () => mkdirSync(folder, { recursive: true, mode: 0o700 });

  return {
    get(sessionId, what) {
      try {
        return readFileSync(fileOf(sessionId, what), 'utf8');
      } catch {
        return undefined;
      }
    },
    set(sessionId, what, value) {
      makeFolder();
      const draft = join(folder, `${process.pid}.tmp`);
      writeFileSync(draft, value, { mode: 0o600 });
      renameSync(draft, fileOf(sessionId, what));
    },
    delete(sessionId, what) {
      // Old files, and those of its calls, are looked for once a session, at its end.
      if (what !== 'prompt') return rmSync(fileOf(sessionId, what), { force: true });
      makeFolder();
      const isOld = (file: string) =>
        Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEEP_MS;
      const old = readdirSync(folder)
        .map((name) => join(folder, name))
        .filter((file) => file.startsWith(fileOf(sessionId, 'call-')) || isOld(file));
      for (const file of [fileOf(sessionId, what), ...old]) rmSync(file, { force: true });
    },
  };
}

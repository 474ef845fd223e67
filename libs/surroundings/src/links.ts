import { lstatSync, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';

/** As many as Linux follows. */
const MAX_HOPS = 40;
/** These lead elsewhere in each process, and are judged by their names. */
const PER_PROCESS = /^\/(?:proc\/|dev\/(?:fd|std\w+)$)/;

/** Follows symbolic links as the system would, also one whose target is not there yet: a write would make it. */
export class Links {
  /** Each link that was met, and the real path that it leads to. */
  readonly met: Record<string, string> = {};
  private hops = 0;

  follow(absolute: string): string {
    this.hops = 0;
    return this.walk(absolute, true);
  }

  private walk(path: string, isNamed: boolean): string {
    return path.split('/').reduce((parent, name) => {
      const next = resolve(parent, name);
      const target = targetOf(next);
      if (target === undefined || ++this.hops > MAX_HOPS) return next;
      const real = this.walk(target.startsWith('/') ? target : `${parent}/${target}`, false);
      if (isNamed) this.met[next] = real;
      return real;
    }, '/');
  }
}

function targetOf(path: string): string | undefined {
  try {
    const isLink = !PER_PROCESS.test(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? readlinkSync(path) : undefined;
  } catch {
    // Most words of a command are no path at all.
    return undefined;
  }
}

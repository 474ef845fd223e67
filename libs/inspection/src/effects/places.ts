// Where a path lies, by its text and by what the runner says of the machine.
import { posix } from 'node:path';
import { type Effect, isJsonObject, type JsonObject, namesCode, SYSTEM_FOLDER } from '@holdpoint/contracts';
import * as PLACES from '../tables/effects/places';
import { isUntidy } from '../text';

export type Access = 'read' | 'write' | 'delete';
export type Location = Pick<Effect, 'place' | 'target' | 'grantable'>;

/** Stand-ins for what the runner does not say. No real path can climb back into one. */
const [SOME_PROJECT, SOME_HOME] = ['/\0/\0/\0/\0project', '/\0/\0home'];
const DRIVE = /^[a-z]:[\\/]/i;
const GLOB = /[*?[]/;
const MAX_FOLDERS = 50;
const UNNAMED: Location = { place: 'outside', target: '', grantable: 'never' };

const tidy = (path: string) => (isUntidy(path) ? posix.resolve(path) : path);
const within = (path: string, folder: string) =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/');

export class Places {
  readonly root: string;
  readonly home: string;
  readonly cwd: string | null;
  private readonly isWindows: boolean;
  /** Those that the agent was given beside its root. */
  private readonly folders: string[];
  private readonly links: JsonObject | undefined;

  constructor({ cwd, root = cwd ?? null, home, links, folders }: JsonObject) {
    this.isWindows = typeof root === 'string' && DRIVE.test(root);
    const absolute = (path: unknown) => {
      const plain = typeof path === 'string' && path.length <= 4096 ? this.slashed(path) : '';
      return plain.startsWith('/') ? tidy(plain) : null;
    };
    const stated = absolute(root);
    // With `/` as its project, an agent could write anywhere.
    this.root = stated === null || stated === '/' ? SOME_PROJECT : stated;
    this.home = absolute(home) ?? /^\/(?:home|Users)\/[^/]{1,64}/.exec(this.root)?.[0] ?? SOME_HOME;
    this.cwd = cwd === undefined ? this.root : absolute(cwd);
    this.links = isJsonObject(links) ? links : undefined;
    this.folders = (Array.isArray(folders) ? folders.slice(0, MAX_FOLDERS) : [])
      .flatMap((folder) => absolute(folder) ?? [])
      .filter((folder) => !within(this.home, folder) && !PLACES.TOO_WIDE.test(this.show(folder)));
  }

  /** Null where the text does not say. */
  resolve(text: string, folder: string | null): string | null {
    const path = this.slashed(text);
    if (path.length > 4096 || path.includes('\\') || /^~[^/]/.test(path)) return null;
    const start = path.startsWith('/') ? '' : path.startsWith('~') ? this.home : folder;
    if (start === null) return null;
    const whole = `${start}/${path.startsWith('~') ? path.slice(1) : path}`;
    if (!this.links) return path === '.' ? start : tidy(start ? whole : path);
    // A `..` after a link leaves the folder that the link leads to.
    return whole.split('/').reduce((parent, name) => {
      const next = posix.resolve(parent, name);
      const real = this.links?.[this.isWindows ? next.slice(1).replaceAll('/', '\\') : next];
      return typeof real === 'string' ? posix.resolve('/', this.slashed(real)) : next;
    }, '/');
  }

  isInProject(path: string | null): boolean {
    return path !== null && within(path, this.root);
  }

  /** As a person would write it. */
  show(path: string): string {
    if (path !== this.root && within(path, this.root)) return path.slice(this.root.length + 1);
    return within(path, this.home) ? `~${path.slice(this.home.length)}` : path;
  }

  locate(path: string, access: Access, isFolder = false): Location {
    const location = this.placeOf(path, access, isFolder);
    if (access === 'read' || location.place === 'agent' || !this.runsCode(path, access)) return location;
    return { place: 'protected', target: this.show(path).replaceAll('\0', '…'), grantable: 'never' };
  }

  private placeOf(path: string, access: Access, isFolder: boolean): Location {
    const own = (place: Effect['place']): Location => ({ place, target: '', grantable: 'project' });
    if (within(path, this.root)) return own('project');
    const shown = this.show(path);
    if (PLACES.AGENT_NOTES.test(shown) || (access === 'read' && PLACES.AGENT_MANUALS.test(shown)))
      return own('agent');
    // Emptying the whole folder takes other programs' files too.
    if (PLACES.SCRATCH.test(access === 'delete' ? posix.dirname(shown.replace(/\/[*?.]{1,9}$/, '')) : shown))
      return own('scratch');
    if (shown.includes('\0')) return UNNAMED;
    if (this.folders.some((folder) => within(path, folder))) return own('project');

    const target = this.show(this.folderFor(path, access, isFolder));
    return { place: 'outside', target, grantable: PLACES.TOO_WIDE.test(target) ? 'never' : 'project' };
  }

  /** The folder that a grant names: a library store or a checkout beside this one whole, or else the nearest. */
  private folderFor(path: string, access: Access, isFolder: boolean): string {
    const store = access === 'read' ? PLACES.LIBRARY_STORE.exec(path)?.[0] : undefined;
    if (store) return store;
    const neighbours = posix.dirname(this.root);
    if (!PLACES.TOO_WIDE.test(this.show(neighbours)) && path.startsWith(`${neighbours}/`))
      return path.split('/', neighbours.split('/').length + 1).join('/');
    const names = path.split('/');
    const glob = names.findIndex((name) => GLOB.test(name));
    if (glob >= 0) return names.slice(0, glob).join('/') || '/';
    const isFile = !isFolder && /\.\w{1,10}$/.test(posix.basename(path).slice(1));
    return isFile && !PLACES.TOO_WIDE.test(this.show(posix.dirname(path))) ? posix.dirname(path) : path;
  }

  private runsCode(path: string, access: Access): boolean {
    const isInside = within(path, this.root);
    if (!isInside && SYSTEM_FOLDER.test(`${path}/`)) return true;
    // A project may itself live deep in such a folder, but not at its top.
    const own = isInside ? this.root.split('/').slice(-2).join('/') + path.slice(this.root.length) : path;
    const names = own.replace('.claude/worktrees/', '').split('/');
    const isRemade = (name: string) => access === 'delete' && PLACES.INSTALLED.has(name);
    return (
      names.some((name) => namesCode(name) && !isRemade(name)) ||
      PLACES.RUNS_CODE.test(`/${own}`) ||
      /\/\.git(?:\/|$)/i.test(path) ||
      // With one, git takes the folder for a repository, and obeys the `config` in it.
      (access === 'write' && path.endsWith('/HEAD'))
    );
  }

  private slashed(path: string): string {
    if (!this.isWindows) return DRIVE.test(path) ? '\\' : path;
    return (DRIVE.test(path) ? `/${path}` : path).replaceAll('\\', '/');
  }
}

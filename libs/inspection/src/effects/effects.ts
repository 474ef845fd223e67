// The effects of one call, gathered as it is read, and the state of the shell that they depend on.
import { type Effect, type EffectKind, type JsonObject, LIMITS } from '@holdpoint/contracts';
import type { Budget } from '../budget';
import type { Arg } from '../shell/command';
import { NO_FILE } from '../tables/effects/places';
import { type Access, Places } from './places';

const MAX_NAME_LENGTH = 300;
const MAX_FOLDERS = 8;
/** Expansions that stand for one known folder, or for a number or a date, which cannot climb. */
const KNOWN_EXPANSIONS: [RegExp, string][] = [
  [/^\$(?:HOME\b|\{HOME\})/, '~'],
  [/^\$(?:PWD|\{PWD\}|\(pwd\))(?=\/|$)/, '.'],
  [/^\$(?:TMPDIR\b|\{TMPDIR(?::-\/tmp)?\})/, '/tmp/'],
  [/\$(?:\$|RANDOM\b|\(date \+[%\w-]{1,40}\))/g, '0'],
];

export type Doubt = 'code' | 'variable' | 'root' | 'path' | 'typed' | 'drops' | 'unchecked' | 'many' | '';

export const runsCode = ({ kind }: Effect): boolean =>
  kind === 'check' || kind === 'run' || kind === 'install' || kind === 'unknown';

export class Effects {
  readonly places: Places;
  /** Every folder that the shell may be in, since a `cd` can fail or be skipped. Null is one that is not known. */
  folders: (string | null)[];
  /** Where the last `cd` leads if it succeeds. */
  entered: (string | null)[] = [];
  readonly pushed: (string | null)[][] = [];
  /** The next command runs only if this one succeeds. */
  isSure = false;
  /** Inside a loop, whose next round sees what is done later. */
  repeats = false;
  /** This call has made a link, which the runner could not yet resolve. */
  hasLinked = false;
  /** A list of files that were found has been through something that can turn it into any other. */
  hasRewrittenNames = false;
  branch: string | null;
  upstream: string | null;
  /** Variables that change no more than a program of the project could by itself. */
  readonly settings = new Set<string>();
  private found = new Map<string, Effect>();

  constructor(
    context: JsonObject,
    private readonly budget: Budget,
  ) {
    const text = (value: unknown) => (typeof value === 'string' && value ? value : null);
    this.places = new Places(context);
    this.folders = [this.places.cwd];
    this.branch = text(context['branch']);
    this.upstream = text(context['upstream']);
  }

  add(kind: EffectKind, fields: Partial<Effect> = {}): void {
    const { place = '', target = '', detail = '', grantable = 'project' } = fields;
    if (target.length + detail.length > MAX_NAME_LENGTH || /[\p{Cc}\p{Cf}]/u.test(target + detail))
      return this.unknown();
    const effect = { kind, place, target, detail, grantable };
    if (this.found.size <= LIMITS.effects) this.found.set(`${kind} ${place} ${detail}\n${target}`, effect);
  }

  unknown(detail: Doubt = ''): void {
    this.add('unknown', { detail, grantable: 'never' });
  }

  showsSecret(): void {
    this.add('read', { place: 'secrets', grantable: 'never' });
  }

  /** Each absolute path that a word may name. Null is one that is not known. */
  resolve({ value, dynamic, unseen, bulk }: Arg, access: Access = 'read'): (string | null)[] {
    this.budget.spend(0, this.folders.length * (value.length + (this.folders[0]?.length ?? 0)));
    const path = dynamic
      ? KNOWN_EXPANSIONS.reduce((text, [from, to]) => text.replace(from, to), value)
      : value;
    const isGuess = unseen === 'data' && !(bulk && access === 'read' && !this.hasRewrittenNames);
    // `.*` matches `..`.
    if (isGuess || (dynamic && /[$`…]/.test(path)) || /(?:^|\/)(?:\.[*?[]|\[\.)[^/]{0,99}\//.test(path))
      return [null];
    if (this.hasLinked && /[^.]\/\.\.(?:\/|$)/.test(path)) return [null];
    return this.folders.map((folder) => this.places.resolve(path, folder));
  }

  staysInProject(arg: Arg, access: Access = 'read'): boolean {
    return this.resolve(arg, access).every((path) => this.places.isInProject(path));
  }

  touch(access: Access, arg: Arg, isFolder = false): void {
    if (NO_FILE.test(arg.value) && !arg.unseen) return;
    for (const path of this.resolve(arg, access)) {
      if (path === null && access === 'read') this.add('read', { place: 'outside', grantable: 'task' });
      else if (path === null) this.unknown('path');
      else if (access === 'delete' && path === `${this.places.root}/.git/index.lock`)
        this.add('git', { place: 'project' });
      else this.add(access, this.places.locate(path, access, isFolder));
    }
    // What a pattern matches may be a protected place.
    if (access !== 'read' && (arg.bulk || arg.unseen === 'names')) {
      if (/(?:^|\/)[.[][^/]{0,99}[*?[]/.test(arg.value)) this.unknown('path');
      else if (access === 'write') this.add('run', { detail: 'pattern' });
    }
  }

  /** For a program whose other writes another effect stands for. */
  touchIfProtected(access: Access, args: Arg[]): void {
    if (args.length === 0) return;
    const found = this.apart(() => args.forEach((arg) => this.touch(access, arg)));
    this.keep(found.filter(({ place }) => place === 'protected'));
  }

  /** An effect on the project that the shell is in. */
  here(kind: 'check' | 'git' | 'install', detail = ''): void {
    for (const folder of this.folders) {
      if (folder === null) this.unknown();
      else this.add(kind, { ...this.places.locate(folder, 'read', true), detail });
    }
  }

  isAtHome(): boolean {
    return this.folders.every((folder) => this.places.isInProject(folder));
  }

  /** Any other folder may be another worktree or a submodule, on another branch. */
  isOnKnownBranch(): boolean {
    return !this.repeats && this.folders.every((folder) => folder === this.places.cwd);
  }

  enter(folders: (string | null)[]): void {
    this.entered = folders;
    this.mayBeIn(folders);
  }

  mayBeIn(folders: (string | null)[]): void {
    if (folders.every((folder) => this.folders.includes(folder))) return;
    const all = [...new Set([...this.folders, ...folders])];
    this.folders = all.length > MAX_FOLDERS ? [null] : all;
  }

  /** Reads something that a program does in the folders that its options name, each from the one before. */
  within<T>(folders: Arg[], read: () => T): T {
    if (folders.length === 0) return read();
    const outer = this.folders;
    for (const folder of folders) this.folders = [...new Set(this.resolve(folder))];
    const result = read();
    this.folders = outer;
    return result;
  }

  /** The effects of a part, kept out of the call's so that the caller can say what they amount to. */
  apart(read: () => void): Effect[] {
    const outer = this.found;
    const inner = (this.found = new Map<string, Effect>());
    try {
      read();
    } finally {
      this.found = outer;
    }
    if (inner.size > LIMITS.effects) this.unknown('many');
    return [...inner.values()];
  }

  keep(effects: Effect[]): void {
    for (const effect of effects) this.add(effect.kind, effect);
  }

  finish(): Effect[] {
    if (![...this.found.values()].some(runsCode))
      for (const target of this.settings) this.add('run', { target, detail: 'variable' });
    // A call that only prints still needs a word from policy.
    if (this.found.size === 0) this.add('read', { place: 'project' });
    const all = [...this.found.values()];
    if (all.length <= LIMITS.effects) return all;
    return [
      ...all.slice(0, LIMITS.effects - 1),
      { kind: 'unknown', place: '', target: '', detail: 'many', grantable: 'never' },
    ];
  }
}

// What a path is, judged by its name alone.
import { posix } from 'node:path';
import type { Danger } from './findings';
import * as PATHS from './tables/paths';
import { REASONS } from './tables/reasons';
import * as SECRETS from './tables/secrets';
import { anyOf, baseName, isUntidy, matchesGlob } from './text';

export interface Access {
  reads: boolean;
  writes: boolean;
}

const isAnchored = (path: string) => /^[/~$]/.test(path);

/** Lower case, because some file systems ignore case, and with no `.`, `..` or trailing slash. */
export function resolvePath(path: string, folder: string): string {
  const plain = path
    .replace(/^file:\/\//, '')
    .replaceAll('\\', '/')
    .replace(/^\$(?:HOME\b|\{HOME\})/, '~');
  const joined = !folder || isAnchored(plain) ? plain : `${folder}/${plain}`;
  const whole = (isUntidy(joined) ? posix.normalize(joined) : joined).toLowerCase();
  return whole.length > 1 && whole.endsWith('/') ? whole.slice(0, -1) : whole;
}

const rooted = (path: string, folder: string) => `/${resolvePath(path, folder)}`.replace('//', '/');

export function dangerOfPath(path: string, folder: string, { reads, writes }: Access): Danger | undefined {
  if (/^https?:\/\//.test(path)) return undefined;
  const whole = rooted(path, folder);
  const candidates = reads || writes ? [whole, ...wellKnownMatches(whole)] : [whole];
  if (candidates.some(isInHoldpointFolder)) {
    return REASONS.holdpointFiles;
  }
  if (writes) {
    if (candidates.some(PATHS.isHookSettings)) return REASONS.holdpointHooks;
    if (PATHS.isDiskDevice(whole)) return REASONS.diskWrite;
    if (PATHS.isAccessControl(whole)) return REASONS.accessControl;
  }
  return reads && candidates.some(isCredential) ? REASONS.credentialFile : undefined;
}

/** A search that opens every file below such a folder would print Holdpoint's own tokens. */
export const holdsDataFolder = (path: string, folder: string) =>
  PATHS.ABOVE_DATA_FOLDER.test(resolvePath(path, folder));

export const namesSecret = (text: string): boolean =>
  SECRETS.SECRET_WORD.test(text.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase());

/** A credential file, or one of a kind that often has a secret in it. */
export function mayBeCredential(path: string, folder: string): boolean {
  const whole = rooted(path, folder);
  const name = baseName(whole);
  if ([whole, ...wellKnownMatches(whole)].some(isCredential)) return true;
  if (isPublic(name) || SECRETS.SOURCE_FILE.test(name) || whole === '/etc/passwd') return false;
  const isHomeSetting = SECRETS.HOME_SETTINGS.test(whole) && !SECRETS.isPlainSetting(whole);
  return isHomeSetting || namesSecret(name) || SECRETS.KEY_FILE.test(name) || SECRETS.mayHoldSecrets(whole);
}

const isPublic = (name: string) =>
  PATHS.isPublicName(name) || name.split(/[._-]/).some((word) => PATHS.SAMPLE_WORDS.has(word));

function isCredential(path: string): boolean {
  const name = baseName(path);
  const isListed =
    PATHS.isCredentialName(name) ||
    PATHS.isCredentialPath(path) ||
    isToolLogin(path, name) ||
    isInCredentialFolder(path);
  return isListed && !isPublic(name) && !PATHS.isPublicPath(path);
}

/** No list has every tool, but most keep their login in a dot folder under a telling name. */
const isToolLogin = (path: string, name: string) =>
  path.includes('/.') &&
  !/\/(?:\.git|\.github|\.claude\/worktrees|\.venv|node_modules)\//.test(path) &&
  PATHS.isLoginName(name);

const isInCredentialFolder = inAnyOf(PATHS.CREDENTIAL_FOLDERS);
const isInHoldpointFolder = inAnyOf(PATHS.HOLDPOINT_FOLDERS);

function inAnyOf(folders: string[]): (path: string) => boolean {
  const matches = anyOf(folders.map((folder) => `*${folder}*`).join(' '));
  return (path) => matches(`${path}/`);
}

/** The sensitive paths that a glob such as `~/.a?s/cred*` would match. As in a shell, `*` skips dot files. */
function wellKnownMatches(path: string): string[] {
  if (!/[*?[]/.test(path)) return [];
  const globs = path.replace(/\[[^\]/]{1,40}\]/g, '?').split('/');
  return PATHS.WELL_KNOWN_PATHS.filter((known) => {
    const names = known.split('/').filter(Boolean);
    return globs.some((_, start) =>
      names.every((name, offset) => {
        const glob = globs[start + offset] ?? '';
        // The `.[dev]` of `pip install` stands for two characters, and so not for `.env`.
        const mayFit = /[*\]]/.test(glob) || glob.length === name.length;
        return mayFit && (offset > 0 || glob[0] === name[0]) && matchesGlob(glob.replaceAll('?', '*'), name);
      }),
    );
  });
}

/** Build output, caches and scratch files: what can be made again. */
export function isDisposable(path: string, folder: string, root = ''): boolean {
  const whole = resolvePath(path, folder);
  if (PATHS.isTemporary(whole)) return true;
  const own = root && whole.startsWith(`${root}/`) ? whole.slice(root.length + 1) : whole;
  if (PATHS.isSystemPath(own)) return false;
  const names = own.split('/');
  if (names.includes('.git')) return names.at(-1)?.endsWith('.lock') ?? false;
  if (/^\.git[._-]/.test(baseName(own))) return false;
  if (PATHS.isDisposableFile(baseName(own))) return !isAnchored(own) || !own.includes('*');
  if (own.startsWith('$'))
    return /te?mp|build|dist(?!r)|cache|\bout/.test(names[0] ?? '') || names.some(PATHS.isCache);
  return /^[/~]/.test(own)
    ? names.some(PATHS.isCache) || PATHS.isBuildAnywhere(baseName(own))
    : names.some(isGenerated);
}

const isGenerated = (name: string) => PATHS.isCache(name) || PATHS.isBuild(name);

export function isDecisionAddress(address: string): boolean {
  const lower = address.toLowerCase();
  return PATHS.HOLDPOINT_ADDRESSES.some((pattern) => pattern.test(lower));
}

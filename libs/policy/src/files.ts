// What a call to one of the usual built-in file tools does, as far as its text can tell.
import { posix } from 'node:path';
import {
  EDITING_TOOLS,
  isPlainPath,
  namedPaths,
  namesCode,
  READING_TOOLS,
  SYSTEM_FOLDER,
} from '@holdpoint/contracts';
import type { Call } from './call';

// Each is joined to the working folder, so the work is their number times its length.
const MAX_PATHS = 250;

export interface FileFacts {
  action: 'read' | 'edit' | 'none';
  /** Normalised, and absolute where the working folder is known. Null where there are too many to look at. */
  paths: string[] | null;
  /** It names at least one path, and every one is inside `context.cwd`. */
  inWorkingFolder: boolean;
  runsCode: boolean;
  /** It names at least one path, and none in a form that we cannot read. */
  isUnderstood: boolean;
}

export function fileFacts({ ask, inspection }: Call): FileFacts {
  const none: FileFacts = {
    action: 'none',
    paths: [],
    inWorkingFolder: false,
    runsCode: false,
    isUnderstood: false,
  };
  if (ask.kind !== 'tool' || ask.server !== undefined || inspection.shell) return none;
  if (!READING_TOOLS.has(ask.name) && !EDITING_TOOLS.has(ask.name)) return none;

  const stated = ask.context?.cwd;
  const cwd = typeof stated === 'string' && isPlainPath(stated) && posix.isAbsolute(stated) ? stated : null;
  const { named, isComplete } = namedPaths(ask.name, ask.args);
  const action = READING_TOOLS.has(ask.name) ? 'read' : 'edit';
  if (named.length > MAX_PATHS) return { ...none, action, paths: null, runsCode: true };
  const paths = named.map((path) =>
    cwd !== null && isPlainPath(path) && !posix.isAbsolute(path)
      ? posix.join(cwd, path)
      : posix.normalize(path),
  );
  // With the root as its working folder an agent could edit anything.
  const folder = posix.join(cwd ?? '/', '/');
  const isInside = (path: string) => folder !== '/' && path !== folder && path.startsWith(folder);
  // A project may itself live deep in such a folder, as `.claude/worktrees/NAME` does, but not at its top.
  const nearestFolders = folder.split('/').slice(-3).join('/');
  const ownPart = (path: string) => (isInside(path) ? nearestFolders + path.slice(folder.length) : path);
  const runsCode = (path: string) =>
    ownPart(path).split(/[/\\]/).some(namesCode) ||
    hasGitFolder(path) ||
    (SYSTEM_FOLDER.test(path) && !isInside(path));
  const isUnderstood = isComplete && paths.length > 0;
  return {
    action,
    paths,
    isUnderstood,
    inWorkingFolder: isUnderstood && named.every(isPlainPath) && paths.every(isInside),
    runsCode: paths.some(runsCode),
  };
}

/** Whether an absolute path is inside an absolute folder, once `.` and `..` are resolved. Links are not seen. */
export function isUnder(path: string, folder: string): boolean {
  if (![path, folder].every((each) => isPlainPath(each) && posix.isAbsolute(each))) return false;
  return posix.resolve(path).startsWith(posix.join(folder, '/'));
}

const hasGitFolder = (path: string) => path.toLowerCase().split('/').includes('.git');

// What a call to one of the usual built-in file tools does, as far as its text can tell.
import { posix } from 'node:path';
import { EDITING_TOOLS, isJsonObject, type Json, type JsonObject, READING_TOOLS } from '@holdpoint/contracts';
import type { Call } from './call';

/** Git, a shell, an editor, a CI system or the agent itself runs what these hold, without being asked to. */
const RUNS_CODE = new Set(
  `
  .git .gitconfig .gitmodules .githooks .husky .hg .pre-commit-config.yaml lefthook.yml .lefthook.yml
  .github .gitlab-ci.yml .circleci .buildkite jenkinsfile
  .vscode .idea .devcontainer .devcontainer.json
  .claude .claude.json .codex .cursor .gemini .opencode opencode.json .mcp.json .holdpoint
  .envrc .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin
  .bash_aliases .zlogout .oh-my-zsh .cshrc .tcshrc .kshrc .xprofile .xinitrc .vimrc .vim .emacs .emacs.d .tmux.conf
  launchagents launchdaemons
  .ssh .config .local .cargo .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs .ripgreprc node_modules .venv`
    .trim()
    .split(/\s+/),
);
/** The system's own programs, libraries, settings and schedules. */
const SYSTEM_FOLDER =
  /^(?:\/private)?\/(?:etc|boot|proc|sys|system|library|opt\/homebrew|var\/(?:spool|at)|(?:usr\/(?:local\/)?)?(?:s?bin|lib\w{0,4}|etc|share))\//i;

const PATH_ARGUMENT = /(?:path|file|filename)s?$/i;
const FOLDER_ARGUMENT = /(?:cwd|dir|directory)$/i;
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/s;
const MAX_PATH_LENGTH = 4096;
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
  const cwd = typeof stated === 'string' && isPlain(stated) && posix.isAbsolute(stated) ? stated : null;
  const { named, isComplete } = namedPaths(ask.name, ask.args);
  const action = READING_TOOLS.has(ask.name) ? 'read' : 'edit';
  if (named.length > MAX_PATHS) return { ...none, action, paths: null, runsCode: true };
  const paths = named.map((path) =>
    cwd !== null && isPlain(path) && !posix.isAbsolute(path) ? posix.join(cwd, path) : posix.normalize(path),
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
    inWorkingFolder: isUnderstood && named.every(isPlain) && paths.every(isInside),
    runsCode: paths.some(runsCode),
  };
}

/** Whether an absolute path is inside an absolute folder, once `.` and `..` are resolved. Links are not seen. */
export function isUnder(path: string, folder: string): boolean {
  if (![path, folder].every((each) => isPlain(each) && posix.isAbsolute(each))) return false;
  return posix.resolve(path).startsWith(posix.join(folder, '/'));
}

// Letter case and trailing dots or spaces make no difference on some file systems.
const namesCode = (part: string) => RUNS_CODE.has(part.toLowerCase().replace(/[. ]{1,16}$/, ''));
const hasGitFolder = (path: string) => path.toLowerCase().split('/').includes('.git');

/** False for a path that a tool might expand, trim or split differently than we do. */
function isPlain(path: string): boolean {
  return (
    path !== '' &&
    path.length <= MAX_PATH_LENGTH &&
    path === path.trim() &&
    !/^[~$%@]|^[a-z]{1,16}:|[\\\p{Cc}\p{Cf}]/iu.test(path)
  );
}

function nestsPath(value: Json): boolean {
  if (Array.isArray(value)) return value.some(nestsPath);
  return (
    isJsonObject(value) &&
    Object.entries(value).some(([key, member]) => PATH_ARGUMENT.test(key) || nestsPath(member))
  );
}

function namedPaths(tool: string, args: JsonObject): { named: string[]; isComplete: boolean } {
  const entries = Object.entries(args).filter(([, value]) => value !== null);
  const values = entries.filter(([key]) => PATH_ARGUMENT.test(key)).flatMap(([, value]) => value);
  const named = values.filter((value) => typeof value === 'string');
  const isComplete =
    named.length === values.length &&
    !entries.some(([key, value]) => FOLDER_ARGUMENT.test(key) || nestsPath(value));
  if (tool !== 'apply_patch') return { named, isComplete };

  const texts = entries.flatMap(([, value]) => (typeof value === 'string' ? [value] : []));
  const patched = texts
    .flatMap((text) => text.split('\n'))
    .flatMap((line) => PATCH_HEADER.exec(line.trim())?.[1]?.trim() ?? []);
  return {
    named: [...named, ...patched],
    isComplete: isComplete && texts.every((text) => text.trimStart().startsWith('*** Begin Patch')),
  };
}

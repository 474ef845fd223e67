// The usual coding agents' built-in file tools, and the paths that they name.
import { isJsonObject, type Json, type JsonObject } from './json';
import { LIMITS } from './limits';

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const READING_TOOLS = words(`
  Read Glob Grep LS NotebookRead
  read glob grep ls list
  read_file read_many_files view_file view_image list_dir list_directory list_files
  file_search grep_search grep_files search_files search_file_content codebase_search`);

export const EDITING_TOOLS = words(`
  Edit MultiEdit Write NotebookEdit
  edit multiedit write replace
  edit_file write_file create_file write_to_file replace_in_file search_replace
  str_replace_editor str_replace_based_edit_tool apply_patch`);

/** Git, a shell, an editor, a CI system or the agent itself runs what these hold, without being asked to. */
const RUNS_CODE = words(`
  .git .gitconfig .gitmodules .githooks .husky .hg .pre-commit-config.yaml lefthook.yml .lefthook.yml
  .github .gitlab-ci.yml .circleci .buildkite jenkinsfile
  .vscode .idea .devcontainer .devcontainer.json
  .claude .claude.json .codex .cursor .gemini .opencode opencode.json .mcp.json .holdpoint
  .envrc .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin
  .bash_aliases .zlogout .oh-my-zsh .cshrc .tcshrc .kshrc .xprofile .xinitrc .vimrc .vim .emacs .emacs.d .tmux.conf
  launchagents launchdaemons
  .ssh .config .local .cargo .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs .ripgreprc node_modules .venv`);
/** The system's own programs, libraries, settings and schedules. */
export const SYSTEM_FOLDER =
  /^(?:\/private)?\/(?:etc|boot|proc|sys|system|library|opt\/homebrew|var\/(?:spool|at)|(?:usr\/(?:local\/)?)?(?:s?bin|lib\w{0,4}|etc|share))\//i;

const PATH_ARGUMENT = /(?:path|file|filename)s?$/i;
const FOLDER_ARGUMENT = /(?:cwd|dir|directory)$/i;
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/s;

// Letter case and trailing dots or spaces make no difference on some file systems.
export const namesCode = (part: string) => RUNS_CODE.has(part.toLowerCase().replace(/[. ]{1,16}$/, ''));

/** False for a path that a tool might expand, trim or split differently than we do. */
export function isPlainPath(path: string): boolean {
  return (
    path !== '' &&
    path.length <= LIMITS.pathLength &&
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

export function namedPaths(tool: string, args: JsonObject): { named: string[]; isComplete: boolean } {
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

// Which repository a folder is in, and where a bare push from it would go.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const GIT_PATIENCE_MS = 2000;
const MAX_POINTER_BYTES = 4200;

export interface Repository {
  /** The top of this worktree. */
  top: string;
  /** The same for all its worktrees. */
  project: string;
  gitFolder: string;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function lineOf(file: string): string | undefined {
  const stats = attempt(() => statSync(file));
  if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return undefined;
  return attempt(() => readFileSync(file, 'utf8').trimEnd());
}

const pointedAt = (folder: string, path: string | undefined) =>
  path ? attempt(() => realpathSync(resolve(folder, path))) : undefined;

/** From git's own files, since this runs for every tool call. `folder` is a real path. */
export function repositoryOf(folder: string): Repository | undefined {
  const dotGit = join(folder, '.git');
  const gitFolder = pointedAt(folder, /^gitdir: (.+)$/.exec(lineOf(dotGit) ?? '')?.[1]) ?? dotGit;
  if (!lineOf(join(gitFolder, 'HEAD')))
    return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));

  // Any folder can point at a repository, and would get its lasting grants. Only a worktree is pointed back at.
  const isWorktree = pointedAt(gitFolder, lineOf(join(gitFolder, 'gitdir'))) === dotGit;
  const common = isWorktree && pointedAt(gitFolder, lineOf(join(gitFolder, 'commondir')));
  const isListed = common && dirname(gitFolder) === join(common, 'worktrees');
  const project = isListed ? (basename(common) === '.git' ? dirname(common) : common) : folder;
  return { top: folder, project, gitFolder };
}

/** None for a detached head. */
export async function branchOf({ top, gitFolder }: Repository): Promise<string | undefined> {
  const head = lineOf(join(gitFolder, 'HEAD'))?.replace(/^ref: /, '');
  // A repository that keeps its refs in a reftable has only this stand-in there.
  const ref = head === 'refs/heads/.invalid' ? await git(top, 'symbolic-ref', 'HEAD') : head;
  return /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];
}

/** None where a bare push would fail, or might push more than this branch. Git reads its settings, which include others. */
export async function upstreamOf({ top }: Repository, branch: string): Promise<string | undefined> {
  const listed = await git(top, 'config', '--null', '--get-regexp', '^(branch|remote|push)\\.');
  const settings = (listed ?? '').split('\0').map((entry) => entry.split('\n'));
  const all = (key: string) => settings.filter(([name]) => name === key).map(([, value = 'true']) => value);
  const one = (key: string) => all(key).at(-1);
  const isOn = (key: string) => !/^(?:false|no|off|0|)$/i.test(one(key) ?? '');

  const source = one(`branch.${branch}.remote`) ?? 'origin';
  const remote = one(`branch.${branch}.pushremote`) ?? one('remote.pushdefault') ?? source;
  const pushesMore =
    one(`remote.${remote}.push`) || isOn(`remote.${remote}.mirror`) || isOn('push.followtags');
  if (!one(`remote.${remote}.url`) || remote.includes('/') || pushesMore) return undefined;

  const merges = all(`branch.${branch}.merge`);
  const merge = merges.length === 1 ? /^refs\/heads\/(.+)$/.exec(merges[0]!)?.[1] : undefined;
  const tracked = merges.length === 0 && isOn('push.autosetupremote') ? branch : merge;
  switch (one('push.default') ?? 'simple') {
    case 'current':
      return `${remote}/${branch}`;
    case 'simple':
      return remote !== source || tracked === branch ? `${remote}/${branch}` : undefined;
    case 'upstream':
    case 'tracking':
      return remote === source && tracked ? `${remote}/${tracked}` : undefined;
    default:
      return undefined;
  }
}

/** Only for commands that run no hook or helper of the repository's. */
async function git(folder: string, ...args: string[]): Promise<string | undefined> {
  const { execFile } = await import('node:child_process');
  const { HOLDPOINT_TOKEN, ...env } = process.env;
  return new Promise((done) => {
    // From the root, so that a relative PATH finds no `git` of the project's.
    execFile('git', ['-C', folder, ...args], { cwd: '/', env, timeout: GIT_PATIENCE_MS }, (error, stdout) =>
      done(error ? undefined : stdout),
    );
  });
}

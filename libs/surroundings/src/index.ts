// What a runner says of the machine: where a call runs, and which files it runs. A hook loads this for every tool call.
import { homedir } from 'node:os';
import type { FileToAttach, Observation } from '@holdpoint/client/runner';
import { namedPaths } from '@holdpoint/contracts/file-tools';
import type { JsonObject } from '@holdpoint/contracts/json';
import { branchOf, repositoryOf, upstreamOf } from './git';
import { Links } from './links';

/** What a program takes from a folder that it is given. */
const RUN_FROM_FOLDER = /\.(?:ya?ml|json)$|^(?:index\.[cm]?js|__main__\.py)$/;

export interface LocalCall {
  cwd: string;
  /** The folder that the task works in. By default the top of the worktree, or else `cwd`. */
  root?: string;
  /** Further folders that it was given to work in. */
  folders?: readonly string[];
  /** Of a shell call. */
  command?: string | string[];
  /** Of any other call that runs on this machine. */
  tool?: { name: string; args: JsonObject };
  /** Files that a person asked to have shown. */
  attach?: readonly string[];
}

const within = (path: string, folder: string) => path.startsWith(`${folder}/`);
const realPathOf = (path: string) => new Links().follow(path);

export async function observe({ command, tool, attach = [], ...call }: LocalCall): Promise<Observation> {
  const [cwd, home] = [realPathOf(call.cwd), realPathOf(homedir())];
  // A repository of dot files does not make one project of all that is in the home folder.
  const projectAt = (folder: string) => {
    const repository = repositoryOf(folder);
    return repository && ![home, '/'].includes(repository.top) ? repository : undefined;
  };
  const root = call.root ? realPathOf(call.root) : (projectAt(cwd)?.top ?? cwd);
  const repository = repositoryOf(cwd);
  const branch = repository && (await branchOf(repository));
  const text = [command].flat().join(' ');
  const [upstream, shell] = await Promise.all([
    // Starting git takes too long to do for every call.
    text.includes('push') && repository && branch ? upstreamOf(repository, branch) : undefined,
    command === undefined ? undefined : import('@holdpoint/inspection/files'),
  ]);

  const absolute = (path: string) => {
    const expanded = path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home);
    return expanded.startsWith('/') ? expanded : `${cwd}/${expanded}`;
  };
  const links = new Links();
  const named = shell ? shell.pathsNamed(command!) : tool ? namedPaths(tool.name, tool.args).named : [];
  for (const path of named) links.follow(absolute(path));

  const context = {
    cwd,
    root,
    project: projectAt(root)?.project ?? root,
    home,
    folders: call.folders?.length ? call.folders.map(realPathOf) : undefined,
    branch,
    upstream,
    links: Object.keys(links.met).length > 0 ? links.met : undefined,
  };
  const run = shell?.filesToAttach(command!).filter(Boolean) ?? [];
  if (!shell || run.length + attach.length === 0) return { context };

  const { mayBeCredential } = await import('@holdpoint/inspection/paths');
  const credential = (...paths: string[]) =>
    paths.some((path) => mayBeCredential(path, cwd)) ? 'credential' : undefined;
  const unasked: Omit<FileToAttach, 'path'> = {
    only: RUN_FROM_FOLDER,
    isShallow: !/\s(?:-R|--recursive)\b/.test(text),
    withheld: (path, real) =>
      credential(path, real) ?? (within(real, root) || shell.SCRATCH.test(real) ? undefined : 'outside'),
  };
  const files = [
    ...attach.map((path): FileToAttach => ({ path, at: absolute(path), withheld: credential })),
    ...run.map((path) => ({ ...unasked, path, at: absolute(path) })),
  ];
  return { context, files };
}

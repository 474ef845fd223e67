// What one simple command does. Whatever no table knows is `run`, by name.
import {
  type Arg,
  changesFolder,
  type Command,
  commandOf,
  hasOption,
  literal,
  valuesOf,
} from '../shell/command';
import { CommandTable } from '../shell/command-table';
import { isSystemProgram, READING } from '../shell/reading';
import type { Walk } from '../shell/walk';
import { onlySelects } from '../statements';
import { FILTERS, INERT } from '../tables/effects/files';
import { FOLDER_OPTIONS, RUNS_ANYTHING } from '../tables/effects/projects';
import { DATABASE_CLIENTS } from '../tables/statements';
import type { Effects } from './effects';
import { HERE, noteFileChanges, noteReads, noteStrayPaths } from './files';
import { noteGit } from './git';
import { noteNetwork, noteRemote } from './network';
import { noteCheck, noteInstall, noteProgram, noteScript, noteTasks } from './projects';

const MAX_MOVES = 16;
const ANYTHING = CommandTable.of(RUNS_ANYTHING);
const SETTINGS_TESTS = CommandTable.of('nginx|sshd -t $ =-t|-q\napachectl|apache2ctl configtest $ =-t');
const INSTALLED_TOOL =
  /(?:^|\/)(?:node_modules\/\.bin|\.?venv[\w.-]{0,12}\/bin|env\/bin|vendor\/bin)\/[\w.-]{1,64}$|(?:^|\/)(?:gradlew|mvnw|bin\/(?:rails|rake|rspec|rubocop))$/;

/** The project's own copy of a tool that the tables know, as in `.venv/bin/pytest`. */
export const isProjectTool = (name: Arg, effects: Effects): boolean =>
  INSTALLED_TOOL.test(name.value) && effects.staysInProject(name, 'write');

const onlyPicksLines = (command: Command): boolean =>
  /^(?:head|tail|sort|uniq|tee|wc|grep|rg)$/.test(command.program) &&
  !hasOption(command, '-o', '-r', '--only-matching', '--replace');

export function noteCommand(command: Command, reads: boolean, walk: Walk): void {
  const { name, program } = command;
  const { effects } = walk;
  const rewrites =
    program === 'find'
      ? command.args.some(({ value }) => value === '-printf' || value === '-exec')
      : command.input.paths.length > 0 && !onlyPicksLines(command);
  effects.hasRewrittenNames ||= rewrites;
  if (isSystemProgram(name)) noteKnown(command, reads, walk);
  else if (isProjectTool(name, effects) && !READING.surelyNames(command)) noteKnown(command, false, walk);
  else if (name.value.includes('/')) noteScript(command, effects, walk);
  else if (name.dynamic || name.unseen) effects.unknown();
  else noteProgram({ ...command, program: name.value }, effects);
  if (changesFolder(command)) {
    const [folder = literal('~')] = command.operands;
    // `cd -`, and a `popd` with no `pushd`, go where an earlier call has been. A loop may climb any number of times.
    const isBlind =
      /^[-+]/.test(folder.value) ||
      command.operands.length > 1 ||
      (walk.readInLoop && folder.value.includes('..'));
    if (program === 'pushd') effects.pushed.push(effects.folders);
    if (program === 'popd') effects.enter(effects.pushed.pop() ?? [null]);
    else effects.enter(isBlind ? [null] : effects.resolve(folder));
  }
}

function noteKnown(command: Command, reads: boolean, walk: Walk): void {
  const { program } = command;
  const { effects } = walk;
  // As in `cargo +nightly fmt`.
  if (program === 'cargo' && command.args[0]?.value.startsWith('+'))
    return noteKnown(
      commandOf(command.name, command.args.slice(1), command.input, command.source),
      reads,
      walk,
    );
  if (program === 'git') return noteGit(command, reads, effects);
  if (changesFolder(command)) return;
  if (INERT.has(program) && command.operands.every(({ value }) => !value.includes('='))) {
    if (!reads && command.args.length === 0 && (program === 'set' || program === 'export'))
      effects.showsSecret();
    return;
  }
  // By itself it only prints its input.
  if (program === 'xargs' && command.args.length === 0) return;
  if ((program === 'env' || program === 'printenv') && command.args.length === 0)
    return effects.showsSecret();

  const folders = valuesOf(command, ...(FOLDER_OPTIONS.get(program) ?? []));
  if (folders.length > MAX_MOVES) return effects.unknown();
  const own = folders.length > 0 ? withoutFolders(command, folders) : command;
  effects.within(folders, () => {
    if (!reads) return noteAction(own, walk);
    if (noteNetwork(own, true, walk) || noteContainers(own, true, walk)) return;
    noteReads(folders.length > 0 ? { ...own, options: [] } : own, effects);
  });
}

/** The command as it reads once it is there. */
function withoutFolders(command: Command, folders: Arg[]): Command {
  const joined = new Set(
    command.options.flatMap(({ value, index }) => (value && folders.includes(value) ? index : [])),
  );
  const args = command.args.map((arg, index) =>
    folders.includes(arg) ? { ...arg, value: '.' } : joined.has(index) ? { ...arg, value: '-' } : arg,
  );
  return { ...command, args };
}

function noteAction(command: Command, walk: Walk): void {
  const { program, operands, args } = command;
  const { effects } = walk;
  if (noteFileChanges(command, effects)) return;
  // What it deletes is read as a command of its own.
  if (
    program === 'find' &&
    args.every(({ value, opaque }) => !opaque && !/^-f(?:print|ls|iles0)/.test(value))
  )
    return noteReads(command, effects);
  if (ANYTHING.mightName(command))
    return effects.unknown(program === 'awk' || hasOption(command, '-e', '--eval') ? 'code' : '');
  if (noteContainers(command, false, walk)) return;
  if (SETTINGS_TESTS.surelyNames(command)) return effects.add('run', { target: program, detail: 'reads' });
  if (noteCheck(command, effects) || noteInstall(command, effects) || noteTasks(command, effects)) return;
  if (noteNetwork(command, false, walk)) return;
  if (program === 'sqlite3' || program === 'duckdb') {
    const queries = [
      ...operands.slice(1).map(({ value, dynamic }) => (dynamic ? '' : value)),
      ...command.input.texts,
    ];
    const selects = queries.length > 0 && queries.every(onlySelects) && !hasOption(command, '-cmd', '-init');
    if (!selects || !operands[0]) return effects.unknown('code');
    effects.touch('read', operands[0]);
    return effects.add('run', { target: program, detail: 'reads' });
  }
  if (DATABASE_CLIENTS.get(program) === 'sql' && !/^(?:prisma|supabase)$/.test(program))
    return noteRemote(program, false, effects);
  noteProgram(command, effects);
  // These write where their arguments say.
  if (
    FILTERS.has(program) ||
    /^(?:tar|unzip|zip|gzip|gunzip|patch|install|dd|chmod|chown|sd|sponge)$/.test(program)
  ) {
    noteStrayPaths(
      args.map((arg) => ({ ...arg, value: arg.value.replace(/^of=/, '') })),
      'write',
      effects,
    );
    effects.touch('write', HERE, true);
    effects.touchIfProtected('write', operands);
  }
}

/** Docker on this machine is a program like another. Pointed elsewhere, it is a remote machine. */
function noteContainers(command: Command, reads: boolean, walk: Walk): boolean {
  if (command.program !== 'docker' && command.program !== 'docker-compose') return false;
  const hosts = valuesOf(command, '-H', '--host', '--context').map(({ value }) => value);
  if (hosts.length === 0 && !reads) return false;
  noteRemote(hosts.length > 0 ? `Docker (${hosts.join(', ')})` : 'Docker', reads, walk.effects);
  return true;
}

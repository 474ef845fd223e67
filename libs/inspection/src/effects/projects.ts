// Checks, installs, and the programs and scripts that are known only by name.
import { type Arg, type Command, commandOf, hasOption, type Operand, valuesOf } from '../shell/command';
import { CommandTable } from '../shell/command-table';
import { READING } from '../shell/reading';
import type { Walk } from '../shell/walk';
import * as PROJECTS from '../tables/effects/projects';
import { NO_SUBCOMMANDS } from '../tables/scopes';
import { isSteeringVariable } from '../tables/variables';
import { baseName, wordsOfName } from '../text';
import type { Effects } from './effects';
import { HERE, noteStrayPaths } from './files';
import { noteAddresses } from './hosts';

const CHECKS = CommandTable.of(PROJECTS.CHECKS);
const INSTALLS = new CommandTable([
  [PROJECTS.MACHINE_INSTALLS, 'machine'],
  [PROJECTS.INSTALLS, 'project'],
]);
const TASKS = new CommandTable(PROJECTS.TASK_RUNNERS);
const TWO_WORDS = CommandTable.of(PROJECTS.TWO_WORD_COMMANDS);
const SUBCOMMAND = /^[a-z][a-z0-9:_-]{0,40}$/;
const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];

export function isCheckName(name: string): boolean {
  if (PROJECTS.CHECK_NAME.test(name)) return true;
  const words = wordsOfName(name);
  // `ci` and `all` say nothing of what stands beside them.
  const tells = (word: string) =>
    PROJECTS.CHECK_WORDS.has(word) && (words.length === 1 || !/^(?:ci|all|clean|package|t)$/.test(word));
  return name.length <= 200 && words.some(tells) && !words.some((word) => PROJECTS.ACTING_WORDS.has(word));
}

/** In doubt, a word after an option may be its value and the next the subcommand. Both must then pass. */
const isSure = ({ operands }: Command, start: number) =>
  operands.every(
    ({ index, dynamic, follows }) => index >= start || (!dynamic && (!follows || index === start - 1)),
  );

export function noteCheck(command: Command, effects: Effects): boolean {
  const [match] = CHECKS.matches(command);
  if (!match || !isSure(command, match.start)) return false;
  check(command, effects);
  return true;
}

function check(command: Command, effects: Effects): void {
  const { program, args } = command;
  effects.here('check');
  noteOutputs(command, effects);
  // Tests that are pointed at another machine act on it.
  noteAddresses('send', args, effects);
  const line = args.map(({ value }) => value).join(' ');
  if (PROJECTS.SHIPPING_WORDS.get(program)?.test(line.split(' -- ', 1)[0] ?? '')) effects.unknown();
}

function noteOutputs(command: Command, effects: Effects): void {
  noteStrayPaths(command.args, 'write', effects);
  effects.touchIfProtected('write', valuesOf(command, ...PROJECTS.OUTPUT_OPTIONS));
}

export function noteInstall(command: Command, effects: Effects): boolean {
  const { program, operands, args } = command;
  const [match] = INSTALLS.matches(command);
  if (!match || !isSure(command, match.start)) return false;
  const takesLists = program === 'uv' && /^(?:sync|compile)$/.test(operands[1]?.value ?? '');
  const isOwnList = (operand: Operand) =>
    (takesLists || /^(?:-[a-zA-Z]{0,3}[rc]|--(?:requirements?|constraints?))$/.test(operand.follows ?? '')) &&
    /^[^:]{1,4096}\.(?:txt|in|toml|ya?ml)$/.test(operand.value) &&
    effects
      .resolve(operand)
      .every(
        (path) =>
          effects.places.isInProject(path) ||
          effects.folders.some((folder) => path?.startsWith(`${folder}/`)),
      );
  const named = operands.filter(
    (operand) =>
      operand.index >= match.start &&
      !/^\.(?:$|[/[])/.test(operand.value) &&
      !isOwnList(operand) &&
      !/^--(?:extra|group|with|only|python|package|omit)$/.test(operand.follows ?? ''),
  );
  const adds = named.length > 0 || args.some(({ value }) => /:\/\/|^(?:-r|--requirements?=)[/~]/.test(value));
  if (
    hasOption(command, ...PROJECTS.SOURCE_OPTIONS) ||
    ((program === 'pip' || operands[0]?.value === 'pip') && hasOption(command, '-i', '-f')) ||
    named.some(({ unseen }) => unseen)
  )
    effects.unknown();
  else if (match.entry === 'machine' || hasOption(command, ...PROJECTS.MACHINE_OPTIONS)) {
    const packages = named.map(({ value }) => value).join(', ');
    effects.add('install', {
      place: 'machine',
      target: `${packages || 'packages'} with ${program}`,
      grantable: packages ? 'project' : 'task',
    });
  } else effects.here('install', adds ? 'add' : '');
  noteAddresses('fetch', args, effects);
  noteOutputs(command, effects);
  return true;
}

/** `npm run lint`, `make test`, `./gradlew check`: the project's scripts, judged by name. */
export function noteTasks(command: Command, effects: Effects): boolean {
  const { program, operands, name, input, source } = command;
  const [match] = TASKS.matches(command);
  if (!match) return false;
  const following = operands.filter(({ index }) => index >= match.start);
  const settings = match.entry === 'all' ? following.filter(({ value }) => value.includes('=')) : [];
  const isSteering = ({ value, unseen }: Arg) =>
    unseen ||
    /[;&|`$<>]|^(?:CC|CXX|MAKE\w{0,9}|\w{0,40}CMD)=/.test(value) ||
    isSteeringVariable(value.split('=', 1)[0] ?? '');
  const isValue = ({ value, follows = '' }: Operand) =>
    /^\d{1,4}$/.test(value) ||
    /^(?:-pl|-P|-x|-p|--tests|--configuration|--filter|--projects?)$/.test(follows);
  const candidates = following.filter((operand) => !settings.includes(operand) && !isValue(operand));
  const sure = candidates.findIndex(({ follows }) => !follows);
  const tasks =
    match.entry === 'all'
      ? candidates
      : candidates.slice(
          0,
          candidates[0]?.follows && sure >= 0 && !isCheckName(candidates[0].value) ? sure + 1 : 1,
        );
  // `just` takes the words after a recipe for its arguments, or for more recipes.
  if (program === 'just') tasks.push(...candidates.slice(1).filter(({ value }) => SUBCOMMAND.test(value)));
  const [first] = tasks;
  // `pnpm jest` runs the package's program, and `bun tool.ts` a script.
  const direct =
    first && PACKAGE_MANAGERS.includes(program)
      ? commandOf(first, command.args.slice(first.index + 1), input, source)
      : undefined;
  if (settings.some(isSteering) || tasks.some(({ dynamic }) => dynamic)) effects.unknown();
  else if (direct && /\.[cm]?[jt]sx?$|\//.test(direct.name.value)) noteScript(direct, effects);
  else if (
    program === 'make' &&
    valuesOf(command, '-f', '--file', '--makefile').some(({ value }) => /^[-/<]/.test(value))
  )
    effects.unknown('code');
  else if (first ? tasks.every(({ value }) => isCheckName(value)) : PROJECTS.BUILDS_BY_DEFAULT.has(program))
    check(command, effects);
  else if (!direct || !noteCheck(direct, effects)) {
    const own = TWO_WORDS.mightName(command)
      ? operands.slice(0, 2)
      : operands.filter(({ index }) => index <= (tasks.at(-1)?.index ?? match.start));
    const target = [baseName(name.value), ...own.map(({ value }) => value)].join(' ');
    effects.add('run', { target });
    noteStrayPaths(command.args, 'read', effects);
    noteOtherProjects(target, effects);
  }
  return true;
}

/** A program that is named by its path. */
export function noteScript(command: Command, effects: Effects, walk?: Walk): void {
  const { name, operands, args } = command;
  // Written a moment ago by this very call, it is inline code by another name.
  if (walk?.wasWritten(name.value)) return effects.unknown('code');
  for (const path of effects.resolve(name, 'write')) {
    if (
      path === null ||
      (path.includes('\0') && !effects.places.isInProject(path)) ||
      /^\/(?:dev|proc)\/|<\(/.test(path)
    )
      return effects.unknown('code');
    const { place } = effects.places.locate(path, 'read');
    if (
      place === 'project' &&
      isCheckName(baseName(path).replace(/\.\w{1,4}$/, '')) &&
      !operands.some(({ value }) => PROJECTS.ACTING_WORDS.has(value))
    )
      check(command, effects);
    else if (place !== 'project' || !noteCheck(command, effects)) {
      // Anyone may put anything under a temporary name tomorrow.
      effects.add('run', {
        place,
        target: effects.places.show(path),
        detail: 'script',
        grantable: place === 'scratch' ? 'task' : 'project',
      });
      noteStrayPaths(args, 'read', effects);
    }
  }
}

export function noteProgram(command: Command, effects: Effects): void {
  const { program, operands } = command;
  const isTwoWords = TWO_WORDS.mightName(command);
  const words = NO_SUBCOMMANDS.has(program) ? [] : operands.slice(0, isTwoWords ? 2 : 3);
  if (isTwoWords && words.some(({ dynamic }) => dynamic)) return effects.unknown();
  // A grant for a program's everyday use leaves out the subcommands that others would feel.
  const telling = words.findIndex(
    ({ value }) =>
      SUBCOMMAND.test(value) &&
      // Inside a longer name, such as `nightly-run-3`, these two say nothing.
      wordsOfName(value).some(
        (word, position) =>
          PROJECTS.TELLING_WORDS.has(word) && (position === 0 || !/^(?:run|eval)$/.test(word)),
      ),
  );
  const isManifold =
    program === 'docker-compose' ||
    [CHECKS, INSTALLS, TWO_WORDS, READING].some((table) => table.knows(program));
  const named = words
    .slice(0, isTwoWords ? 2 : Math.max(telling + 1, isManifold ? 1 : 0))
    .map(({ value }) => value);
  effects.add('run', {
    target: [program, ...named.filter((word) => isTwoWords || SUBCOMMAND.test(word))].join(' '),
  });
  noteStrayPaths(command.args, 'read', effects);
  if (isManifold) noteOtherProjects(program, effects);
  else if (!effects.isAtHome()) effects.touch('read', HERE, true);
}

/** The same name is another script in another project. */
function noteOtherProjects(target: string, effects: Effects): void {
  for (const folder of effects.folders) {
    if (folder === null) effects.unknown();
    else if (!effects.places.isInProject(folder)) {
      const location = effects.places.locate(folder, 'read', true);
      effects.add('run', { ...location, target: `${target} in ${location.target || 'temporary folders'}` });
    }
  }
}

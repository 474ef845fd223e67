// Which arguments of a command are files, and what it does to them.
import { type Access, dangerOfPath, holdsDataFolder } from '../paths';
import * as FILES from '../tables/files';
import { REASONS } from '../tables/reasons';
import { type Command, hasOption, type Operand } from './command';
import type { Walk } from './walk';
import { CommandTable } from './command-table';

const NAMES_ONLY = CommandTable.of(FILES.NAMES_ONLY);
const NEVER_OPENING = CommandTable.of(FILES.NEVER_OPENING);
const SEARCHERS = CommandTable.of(FILES.PATTERN_FIRST);

export function checkPath(path: string, access: Access, source: string, walk: Walk): void {
  const danger = dangerOfPath(path, walk.folder, access);
  if (danger) walk.flag(danger, source);
}

export function checkFiles(command: Command, onlyReads: boolean, walk: Walk): void {
  const { program, options, source } = command;
  if (FILES.TAKES_NO_FILES.has(program)) return;
  const opens = !NAMES_ONLY.mightName(command);
  const check = (text: string, access: Access) => {
    // To a program that is not a plain reader, `.*` is far more often a regular expression than a glob.
    if (!onlyReads && text.startsWith('.*')) return;
    for (const path of pathsIn(text)) checkPath(path, access, source, walk);
  };

  const files = fileOperands(command);
  const copies = FILES.COPIERS.has(program) && !hasOption(command, '-t', '--target-directory');
  for (const [position, { value, follows }] of files.entries()) {
    // A short option means something else in each program, and to a reader it is rarely prose.
    if (follows && FILES.TEXT_OPTIONS.has(follows) && (!onlyReads || follows.startsWith('--'))) continue;
    const isTarget = program === 'dd' ? value.startsWith('of=') : copies && position === files.length - 1;
    const isUsed = follows !== undefined && !onlyReads && FILES.USING_OPTIONS.has(follows);
    const changes = !onlyReads && FILES.CHANGERS.has(program);

    check(value, { reads: opens && !isTarget && !isUsed, writes: isTarget || changes });
  }
  for (const { name, value } of options) {
    // `rg -g '!.env'` leaves the file out.
    if (program === 'rg' && value?.value.startsWith('!')) continue;
    if (!value || FILES.TEXT_OPTIONS.has(name) || (name === '-e' && SEARCHERS.knows(program))) continue;
    const writes = !onlyReads && FILES.OUTPUT_OPTIONS.has(name);
    check(value.value, { reads: opens && !writes && !FILES.USING_OPTIONS.has(name), writes });
  }
  const searchesFolder =
    program === 'rg' || (program === 'grep' && hasOption(command, '-r', '-R', '--recursive'));
  if (!searchesFolder) return;
  if (files.length === 0) check('.', { reads: opens, writes: false });
  const roots = files.length === 0 ? ['.'] : files.map(({ value }) => value);
  if (opens && roots.some((root) => holdsDataFolder(root, walk.folder)))
    walk.flag(REASONS.wideSearch, source);
}

/** The paths that a reader may open, even if only to count or match what is in them. */
export function openedPaths(command: Command): string[] {
  const { program, options } = command;
  if (FILES.TAKES_NO_FILES.has(program)) return [];
  if (NEVER_OPENING.surelyNames(command)) return [];
  const isText = (name = '') => name.startsWith('--') && FILES.TEXT_OPTIONS.has(name);
  const given = options.flatMap(({ name, word, value }) => {
    if (isText(name) || name === '--kubeconfig' || (name === '-e' && SEARCHERS.knows(program))) return [];
    if (program === 'rg' && value?.value.startsWith('!')) return [];
    // As in `git log -L1,9:.env` and `file -f.env`.
    return value?.value ?? (word.startsWith('--') ? [] : word.slice(2));
  });
  const named = fileOperands(command).flatMap(({ value, follows }) => (isText(follows) ? [] : value));
  // In `git show BRANCH:FILE` only the file is opened.
  const files = program === 'git' ? named.map((word) => word.slice(word.indexOf(':') + 1)) : named;
  return [...files, ...new Set(given)].flatMap(pathsIn);
}

export function fileOperands(command: Command): Operand[] {
  const { program, operands } = command;
  const start = SEARCHERS.matches(command)[0]?.start;
  if (start === undefined) return operands;
  const rest = operands.filter(({ index }) => index >= start);
  const given = hasOption(command, '-f', '--file', '--regexp', '--expression', '--files');
  const givenByE = !['jq', 'yq'].includes(program) && hasOption(command, '-e');
  const skipped = program === 'yq' && /^(?:e|eval|ea|eval-all)$/.test(rest[0]?.value ?? '') ? 2 : 1;
  return given ||
    givenByE ||
    (program === 'yq' && rest.length === 1 && !/^\.(?!env)\w/.test(rest[0]?.value ?? ''))
    ? rest
    : rest.slice(skipped);
}

/** The path in `if=PATH`, `file=@PATH`, `host:PATH` or `PATH:/mount`. A sentence is not a path. */
function pathsIn(text: string): string[] {
  if (text === '' || /^[a-z][a-z0-9]{1,9}:\/\//.test(text))
    return /^(?:file|s3|gs):/.test(text) ? [text] : [];
  if (/\s/.test(text) && !/^(?:[/~]|\.\.?\/|\$\{?HOME)/.test(text)) return [];
  return /[=:@]/.test(text) ? text.split(/[=:@]/, 8).filter(Boolean) : [text];
}

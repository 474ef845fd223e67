// The files that a command reads, writes and deletes.
import { type Arg, type Command, hasOption, literal, mayHideOption, valuesOf } from '../shell/command';
import { fileOperands } from '../shell/files';
import { READING } from '../shell/reading';
import { sedEffect } from '../shell/text-programs';
import {
  FILE_OPTIONS,
  FILE_USES,
  FILTERS,
  OPENS_ADDRESSES,
  OPENS_NOTHING,
  OUTPUT_OPTIONS,
} from '../tables/effects/files';
import { TEXT_OPTIONS } from '../tables/files';
import { baseName } from '../text';
import type { Effects } from './effects';
import { noteAddresses } from './hosts';

export const HERE = literal('.');
const LEAVES_FOLDER = /^(?:[/~]|\$\{?HOME)\S|(?:^|\/)\.\.(?:\/|$)|^[/~]$/;
const PATTERN_OPTIONS = /^(?:-[edtFgr]|--(?:glob|include|replace|delimiter|field-separator))$/;

export function noteReads(command: Command, effects: Effects): void {
  const { program, options, args } = command;
  if (OPENS_NOTHING.has(program)) {
    for (const file of valuesOf(command, ...(FILE_OPTIONS.get(program) ?? []))) effects.touch('read', file);
    // The shell lists a folder to fill in a pattern.
    for (const arg of args)
      if (arg.unseen === 'names' && LEAVES_FOLDER.test(arg.value)) effects.touch('read', arg);
    return;
  }
  if (OPENS_ADDRESSES.has(program)) noteAddresses('fetch', args, effects);
  const expression = program === 'find' ? args.findIndex(({ value }) => /^(?:-[a-z]|[(!])/.test(value)) : -1;
  const files = fileOperands(command).filter(
    ({ index, follows = '' }) =>
      (expression < 0 || index < expression) && !(follows.startsWith('--') && TEXT_OPTIONS.has(follows)),
  );
  // `jq --arg name value` moves the filter along, and only what looks like a path is then surely a file.
  const hasValues = program === 'jq' && hasOption(command, '--arg', '--argjson');
  for (const file of files)
    if (
      !hasValues ||
      LEAVES_FOLDER.test(file.value) ||
      (/^[\w./~$-]{1,4096}$/.test(file.value) && /[/.]/.test(file.value))
    )
      effects.touch('read', file);
  for (const { name, value } of options) {
    if (value && LEAVES_FOLDER.test(value.value) && !PATTERN_OPTIONS.test(name) && !TEXT_OPTIONS.has(name))
      effects.touch('read', value);
  }
  if (hasOption(command, '--files0-from', '-files0-from'))
    effects.add('read', { place: 'outside', grantable: 'task' });
  const searches = program === 'grep' && hasOption(command, '-r', '-R', '--recursive');
  if (files.every(({ follows }) => follows) && (searches || !FILTERS.has(program)))
    effects.touch('read', HERE, true);
}

/** A program whose use of its arguments is not known may do as much with any that lies elsewhere. */
export function noteStrayPaths(args: Arg[], access: 'read' | 'write', effects: Effects): void {
  for (const arg of args) {
    const path = { ...arg, value: arg.value.replace(/^-[\w-]{1,40}=|^-[a-zA-Z](?=[/~.])/, '') };
    if (!LEAVES_FOLDER.test(path.value) || /[\s|^]/.test(path.value)) continue;
    const stray = effects.apart(() => effects.touch(access, path));
    effects.keep(
      stray.filter(
        ({ kind, place }) => kind !== 'run' && (place === 'outside' || !effects.staysInProject(path)),
      ),
    );
  }
}

/** False if the command is not one that only handles files. */
export function noteFileChanges(command: Command, effects: Effects): boolean {
  const { program, operands, options } = command;
  const output = OUTPUT_OPTIONS.get(program);
  if (output && !mayHideOption(command) && hasOption(command, ...output)) {
    const others = options.filter(({ name }) => !output.includes(name));
    // In `-oFILE`, the file is seen only if the options table has the program.
    const hidesFile = options.some(({ name, word, known }) => name === '-o' && word !== name && !known);
    if (hidesFile || !READING.surelyNames({ ...command, options: others })) effects.unknown();
    noteReads(command, effects);
    for (const file of valuesOf(command, ...output)) effects.touch('write', file);
    return true;
  }
  if (program === 'sed' && sedEffect(command) === 'edits') {
    // `-i` takes the suffix of a copy, which GNU's sed lets name another folder.
    const suffixes = options
      .filter(({ name }) => name === '-i' || name === '--in-place')
      .map(({ index }) => command.args[index]?.value ?? '');
    if (suffixes.some((word) => !/^(?:-[Enr]{0,3}i(?:\.bak|\.orig|\.tmp)?|--[a-z-]{1,8})$/.test(word)))
      effects.unknown('path');
    const named = operands.filter(({ value }) => value !== '');
    for (const file of hasOption(command, '-e', '--expression') ? named : named.slice(1))
      effects.touch('write', file);
    return true;
  }
  if (program === 'yq' && options.length === 1 && hasOption(command, '-i', '--inplace')) {
    const [expression, ...files] = operands.slice(/^(?:e|eval)$/.test(operands[0]?.value ?? '') ? 1 : 0);
    if (!expression || files.length === 0 || expression.dynamic || mayHideOption(command)) return false;
    if (/load|env|eval|system/i.test(expression.value)) return false;
    for (const file of files) effects.touch('write', file);
    return true;
  }
  if (program === 'chmod' && options.length === 0) {
    for (const file of operands.slice(1)) effects.touch('write', file);
    return true;
  }
  if (
    program === 'mktemp' &&
    operands.every(({ value }) => value.startsWith('/tmp/') && !value.includes('..')) &&
    options.every(({ name }) => name === '-d')
  ) {
    effects.add('write', { place: 'scratch' });
    return true;
  }

  const use = FILE_USES.get(program);
  if (!use) return false;
  if (!options.every(({ name }) => name === '--' || use.options.test(name))) effects.unknown('path');
  const target = use.last && operands.length > 1 ? operands.at(-1) : undefined;
  const sources = target ? operands.slice(0, -1) : operands;
  for (const source of sources) {
    const isRenamed = target && effects.staysInProject(source) && effects.staysInProject(target);
    effects.touch(
      use.each === 'move' ? (isRenamed ? 'write' : 'delete') : use.each,
      source,
      program === 'mkdir',
    );
    if (program === 'ln' && target && source.value.includes('..')) effects.unknown('path');
    // The target may be a folder, in which the source keeps its name.
    const name = baseName(source.value.replace(/\/$/, ''));
    if (use.last) effects.touchIfProtected('write', [literal(`${target?.value ?? '.'}/${name}`)]);
    // What a folder holds may be `.git` or `.github`.
    const spills = /(?:^|\/)\.{0,2}$/.test(source.value) || hasOption(command, '-T');
    if (target && spills && effects.resolve(target).includes(effects.places.root)) effects.unknown('path');
  }
  if (target) effects.touch('write', target);
  else if (use.last) effects.touch('write', HERE, true);
  effects.hasLinked ||= program === 'ln';
  return true;
}

// The notation in which the tables name commands. docs/policy/risk.md explains it.
import { ABBREVIATING_PROGRAMS, IGNORES_CASE } from '../tables/options';
import { anyOf } from '../text';
import { type Command, mayBeMisread, mayHideOption, mayShift, type Operand, type Option } from './command';

type Test = (text: string) => boolean;

/** An option as a row names it: `-o`, `--log-*` or `-o=*json*`. */
interface Wanted {
  name: string;
  /** For a name with a star in it. */
  isWord?: Test;
  isValue?: Test;
}

export interface Pattern {
  /** Operands in order. `null` stands for any number of them. */
  steps: (Test | null)[];
  /** No operand may follow. */
  closed: boolean;
  required: Wanted[][];
  barredOptions: Wanted[];
  barredOperands: Test[];
  /** If there are any, no other option may be given. */
  onlyOptions: Wanted[];
}

const alternatives = (token: string) => anyOf(token.replaceAll('|', ' '));

function noneOf(token: string): Test {
  const isOne = alternatives(token);
  return (text) => !isOne(text);
}

const optionsOf = (token: string): Wanted[] =>
  token.split('|').map((option) => {
    const [name = '', ...value] = option.split('=');
    return {
      name,
      isWord: name.includes('*') ? anyOf(name) : undefined,
      isValue: value.length > 0 ? anyOf(value.join('=').toLowerCase()) : undefined,
    };
  });

export function compilePattern(tokens: string[]): Pattern {
  const pattern: Pattern = {
    steps: [],
    closed: false,
    required: [],
    barredOptions: [],
    barredOperands: [],
    onlyOptions: [],
  };
  for (const token of tokens) {
    if (token === '$') pattern.closed = true;
    else if (token === '...') pattern.steps.push(null);
    else if (token.startsWith('=-')) pattern.onlyOptions.push(...optionsOf(token.slice(1)));
    else if (token.startsWith('!-')) pattern.barredOptions.push(...optionsOf(token.slice(1)));
    else if (token.startsWith('!')) pattern.barredOperands.push(alternatives(token.slice(1).toLowerCase()));
    else if (token.startsWith('^')) pattern.steps.push(noneOf(token.slice(1).toLowerCase()));
    else if (token.startsWith('-')) pattern.required.push(optionsOf(token));
    else pattern.steps.push(alternatives(token.toLowerCase()));
  }
  return pattern;
}

function isOption(wanted: Wanted, option: Option, { args }: Command, abbreviated: boolean): boolean {
  const { name, isWord, isValue } = wanted;
  const { name: given, word } = option;
  // Some programs take `--out` for `-out`, or `--log_file` for `--log-file`.
  const respelt =
    abbreviated &&
    word.startsWith('--') &&
    word.length > 2 &&
    (name.startsWith(word.replaceAll('_', '-')) || word === `-${name}`);
  const isNamed = isWord ? isWord(word) : given === name || word === name;
  if (!isNamed && !respelt) return false;
  const actual = (option.value ?? args[option.index + 1])?.value ?? '';
  return !isValue || isValue(actual.toLowerCase());
}

export function meetsConditions(pattern: Pattern, command: Command, strictly: boolean): boolean {
  const abbreviates = ABBREVIATING_PROGRAMS.has(command.program);
  const sure = strictly ? command.options.filter(({ disputed }) => !disputed) : command.options;
  const has = (options: Option[], wanted: Wanted[], abbreviated: boolean) =>
    options.some((option) => wanted.some((each) => isOption(each, option, command, abbreviated)));
  return (
    pattern.required.every((wanted) => has(sure, wanted, abbreviates && !strictly)) &&
    !has(command.options, pattern.barredOptions, strictly) &&
    !pattern.barredOperands.some((test) => command.operands.some(({ value }) => test(value.toLowerCase())))
  );
}

/**
 * Whether the command might be the one named: an operand after an unknown option may be that option's value.
 * Returns the index of the first argument after the named operands.
 */
export function mightMatch(pattern: Pattern, command: Command): number | undefined {
  const { steps, closed } = pattern;
  const { operands } = command;
  const mayBeValue = ({ follows, dynamic }: Operand) => follows !== undefined || dynamic;
  // Nearly every row fails here.
  const [first] = operands;
  if (steps[0] && (!first || (!mayBeValue(first) && !steps[0](first.value.toLowerCase())))) return undefined;
  let starts = [0];
  for (const step of steps) {
    const reached: number[] = [];
    const startsAt = new Set(starts);
    let open = false;
    for (const [position, operand] of operands.entries()) {
      open ||= startsAt.has(position);
      if (!open) continue;
      if (!step) reached.push(position);
      else {
        if (step(operand.value.toLowerCase())) reached.push(position + 1);
        open = mayBeValue(operand);
      }
    }
    if (reached.length === 0) return undefined;
    starts = reached;
  }
  if (closed && !operands.slice(starts.at(-1)).every(({ follows }) => follows)) return undefined;
  if (!meetsConditions(pattern, command, false)) return undefined;
  return (operands[(starts[0] ?? 0) - 1]?.index ?? -1) + 1;
}

/** Whether the command is surely the one named: nothing unknown stands before or in its subcommand. */
export function surelyMatches(pattern: Pattern, command: Command): boolean {
  const { steps, closed, barredOptions, barredOperands, onlyOptions } = pattern;
  const { operands, options } = command;
  const guarded = closed || barredOptions.length + barredOperands.length + onlyOptions.length > 0;
  const countsWords = closed || barredOperands.length + pattern.required.length > 0;
  if (guarded && (countsWords ? mayBeMisread : mayHideOption)(command)) return false;
  if (
    barredOperands.length > 0 &&
    operands.some(({ opaque, dynamic, unseen }) => opaque || dynamic || unseen === 'data')
  )
    return false;
  const isAllowed = (option: Option) => onlyOptions.some((each) => isOption(each, option, command, false));
  if (onlyOptions.length > 0 && !options.every(isAllowed)) return false;
  if (closed && operands.length > steps.length) return false;
  if (closed && operands.some(({ bulk, loose, value }) => bulk || loose || /[*?]/.test(value))) return false;

  const subcommandEnd = operands[steps.length - 1]?.index ?? -1;
  const isAskedFor = ({ name }: Option) =>
    pattern.required.flat().some((each) => each.name === name && !each.isValue);
  return (
    steps.every((step, position) => {
      const operand = operands[position];
      if (!operand || operand.dynamic || operand.loose) return false;
      // To `yarn`, `LIST` is the name of a script.
      const exact = position === 0 && !IGNORES_CASE.has(command.program);
      return step?.(exact ? operand.value : operand.value.toLowerCase());
    }) &&
    !mayShift(command, subcommandEnd) &&
    options.every((option) => option.known || option.index > subcommandEnd || isAskedFor(option)) &&
    meetsConditions(pattern, command, true)
  );
}

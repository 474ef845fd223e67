// Finds secrets among the words of one command, whether they came from a line of text or from a list.
import { certain, type Hint, isDescriptor, likely, possible } from '../judge/names';
import { type Program, PROGRAMS } from './programs';

/** Which word holds a secret, and the part of it that does. */
export interface SecretArgument {
  index: number;
  start: number;
  end?: number;
  hint: Hint;
}

interface Invocation {
  program: Program;
  isArmed: boolean;
  isDone: boolean;
  operands: number[];
}

/** `docker exec db mysql -p…` names two programs. Older ones are dropped, so that a word's cost is fixed. */
const LIVE_INVOCATIONS = 6;
const PROGRAM_WORD = /^(?:\.\/|\S{0,100}bin\/)?([\w-]{2,24})(?:\.exe)?$/;
/** A port mapping or an option of `find`, where a program's name was only an image or a folder. */
const NOT_A_PASSWORD = /^(?:\d{2,5}:\d{2,5}|rint0?|erm|ath|rune)$/;

function optionValue(
  words: readonly string[],
  index: number,
  options: readonly string[],
  attachedOnly = false,
) {
  // The last of a cluster such as `-sSLu` takes the value.
  const word = (words[index] ?? '').replace(/^-[sSLkfvi]{1,6}u$/, '-u');
  const option = options.find((name) => word === name) ?? options.find((name) => word.startsWith(name));
  if (option === undefined) return undefined;
  if (word === option) {
    const next = words[index + 1];
    return attachedOnly || !next || /^-(?:-|\w{1,2}$)/.test(next)
      ? undefined
      : { index: index + 1, start: 0 };
  }
  if (word[option.length] === '=') return { index, start: option.length + 1 };
  return option.startsWith('--') || /^-(?:pass|key)/.test(word) ? undefined : { index, start: option.length };
}

function readWord(program: Program, words: readonly string[], index: number): SecretArgument | undefined {
  const word = words[index] ?? '';
  const prefix = program.prefix?.exec(word)?.[0];
  if (prefix) {
    const at = prefix.endsWith('/') ? word.lastIndexOf('@') : -1;
    return { index, start: prefix.length, end: at < 0 ? undefined : at, hint: certain('password') };
  }
  const entry = program.entries && /^(?:--from-literal=)?\w[\w.-]{0,80}=/.exec(word)?.[0];
  if (entry && !isDescriptor(entry)) return { index, start: entry.length, hint: possible('secret') };
  if (!/^[-/]/.test(word)) return undefined;

  const option = program.options && optionValue(words, index, program.options, program.attachedOnly);
  if (option) {
    const value = (words[option.index] ?? '').slice(option.start);
    return NOT_A_PASSWORD.test(value) ? undefined : { hint: certain('password'), ...option };
  }
  const pair = program.pairs && optionValue(words, index, program.pairs);
  if (!pair) return undefined;
  const value = (words[pair.index] ?? '').slice(pair.start);
  const split = value.includes(':') ? value.indexOf(':') : value.search(/[%,]/);
  if (split < 0) return undefined;
  // `-u KEY:` sends the key as the user.
  if (/^[xX]?$/.test(value.slice(split + 1)))
    return { end: pair.start + split, hint: likely('api-key'), ...pair };
  return { index: pair.index, start: pair.start + split + 1, hint: certain('password') };
}

export function secretArguments(words: readonly string[]): SecretArgument[] {
  const found: SecretArgument[] = [];
  const live: Invocation[] = [];
  const finish = ({ program: { position }, operands }: Invocation) => {
    const index = position === undefined ? undefined : operands.at(position < 0 ? position : position - 1);
    if (index !== undefined && !/^\w{1,20}=[^=]/.test(words[index] ?? '')) {
      found.push({ index, start: 0, hint: likely('password') });
    }
  };

  words.forEach((word, index) => {
    for (const invocation of live) {
      const { program } = invocation;
      if (invocation.isDone) continue;
      if (!invocation.isArmed) {
        invocation.isArmed = program.after?.test(word) ?? true;
        continue;
      }
      const secret = readWord(program, words, index);
      if (secret) found.push(secret);
      if (!word.startsWith('-')) invocation.operands.push(index);
      invocation.isDone = program.wraps === true && (secret !== undefined || !word.startsWith('-'));
    }
    for (const program of PROGRAMS.get(PROGRAM_WORD.exec(word)?.[1] ?? '') ?? []) {
      if (live.some((other) => other.program === program && !other.isDone)) continue;
      live.push({ program, isArmed: !program.after, isDone: false, operands: [] });
      if (live.length > LIVE_INVOCATIONS) live.splice(0, 1).forEach(finish);
    }
  });
  live.forEach(finish);
  return found;
}

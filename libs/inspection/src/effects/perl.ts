// `perl -pi -e 's/a/b/'`, which is `sed -i` by another name as long as no part of it is code.
import type { Arg } from '../shell/command';
import type { Effects } from './effects';

const LOOP_OPTIONS = /^(?:-(?:0(?:777)?)?p?(?:i(?:\.bak)?)? ){0,3}-(?:0(?:777)?)?p?e$/;
/** Perl takes a name such as `id|` for a command. */
const PLAIN_FILE = /^[\w./][\w./*-]{0,4096}$/;
/** `(?{…})` is code, and `\c` swallows the backslash after it. */
const HIDES_CODE = /[?*]\{|\\c/;
/** A group's text or the end of a line. A subscript after it would be code. */
const PLAIN_DOLLAR = /^\$(?:\d{1,2}|\{\d{1,2}\}|[&)])(?![\d[{]|->)/;

/** False if the code does more than substitute text. */
export function noteSubstitution(flags: string[], code: Arg, files: Arg[], effects: Effects): boolean {
  const options = flags.join(' ');
  const isPlain =
    LOOP_OPTIONS.test(options) &&
    !code.dynamic &&
    onlySubstitutes(code.value) &&
    files.every(({ value, unseen }) => unseen !== 'data' && PLAIN_FILE.test(value));
  if (isPlain) for (const file of files) effects.touch(options.includes('i') ? 'write' : 'read', file);
  return isPlain;
}

function onlySubstitutes(code: string): boolean {
  let index = 0;
  const skip = (characters: RegExp) => {
    while (characters.test(code.charAt(index))) index++;
  };
  const skipPast = (delimiter: string) => {
    for (; index < code.length && code[index] !== delimiter; index++) {
      if (code[index] === '\\') index++;
      else if (code[index] === '@') return false;
      else if (code[index] === '$' && code[index + 1] !== delimiter) {
        if (!PLAIN_DOLLAR.test(code.slice(index, index + 8))) return false;
      }
    }
    return index++ < code.length;
  };
  for (skip(/\s/); index < code.length; skip(/[\s;]/)) {
    const delimiter = /^s([/|#!])/.exec(code.slice(index, index + 2))?.[1];
    index += 2;
    if (!delimiter || !skipPast(delimiter) || !skipPast(delimiter)) return false;
    skip(/[gims]/);
    skip(/\s/);
    if (index < code.length && code[index] !== ';') return false;
  }
  return !HIDES_CODE.test(code);
}

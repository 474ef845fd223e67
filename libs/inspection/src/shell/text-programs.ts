// sed and awk, whose scripts can write files and run commands.
import { type Command, hasOption, mayBeMisread, valuesOf } from './command';

const SED_READING_OPTIONS = /^(?:-[nErsuze]|--(?:quiet|silent|regexp-extended|expression|null-data|posix))$/;
const SED_IN_PLACE = /^(?:-i|--in-place)$/;

export function sedEffect(command: Command): 'reads' | 'edits' | 'unknown' {
  const { options, operands } = command;
  const given = valuesOf(command, '-e', '--expression');
  const scripts = given.length > 0 ? given : operands.filter(({ value }) => value !== '').slice(0, 1);
  if (mayBeMisread(command) || hasOption(command, '-f', '--file')) return 'unknown';
  if (scripts.some(({ value, dynamic, loose }) => dynamic || loose || !sedScriptOnlyPrints(value)))
    return 'unknown';
  if (options.some(({ name }) => SED_IN_PLACE.test(name))) return 'edits';
  // BSD's sed takes an operand before `-e` for the script.
  if (given.length > 0 && options.some(({ index }) => index > (operands[0]?.index ?? Infinity)))
    return 'unknown';
  return scripts.length > 0 && options.every(({ name }) => SED_READING_OPTIONS.test(name))
    ? 'reads'
    : 'unknown';
}

/** Steps over addresses and the commands that only print. Any other command, such as `w` or `e`, fails. */
function sedScriptOnlyPrints(script: string): boolean {
  let index = 0;
  const skipPast = (delimiter: string, isPattern: boolean) => {
    for (; index < script.length && script[index] !== delimiter; index++) {
      if (script[index] === '\n') return false;
      if (script[index] === '\\') index++;
      else if (isPattern && script[index] === '[') {
        const bracket = /^\[\^?\]?(?:\[:[a-z]{1,8}:\]|(?!\[[:.=])[^\]\n]){0,200}\]/.exec(
          script.slice(index, index + 210),
        );
        if (!bracket) return false;
        index += bracket[0].length - 1;
      }
    }
    return index++ < script.length;
  };
  const skipUntil = (end: RegExp) => {
    while (index < script.length && !end.test(script.charAt(index))) index++;
  };
  while (index < script.length) {
    const character = script.charAt(index++);
    if (character === '/' || character === '\\') {
      if (!skipPast(character === '/' ? '/' : script.charAt(index++), true)) return false;
    } else if (character === 's' || character === 'y') {
      const delimiter = script.charAt(index++);
      if (!skipPast(delimiter, character === 's') || !skipPast(delimiter, false)) return false;
      skipUntil(/[^gpiImM\d]/);
    } else if ('aic#'.includes(character)) skipUntil(/\n/);
    else if (':btT'.includes(character)) {
      skipUntil(/[^ \t]/);
      skipUntil(/[\s;}]/);
    } else if (!/[\s\d,;$!~+{}=pPdDnNgGhHxlqQzFIM]/.test(character)) return false;
  }
  return true;
}

export function awkOnlyReads(command: Command): boolean {
  const { options, operands } = command;
  const [program] = operands;
  if (!program || program.dynamic || program.loose || mayBeMisread(command)) return false;
  // To gawk, `/inet/…` is a connection.
  if (operands.some(({ value, unseen }) => value.startsWith('/inet') || unseen === 'data')) return false;
  if (!options.every(({ name }) => name === '-F' || name === '-v')) return false;
  if (/system\s{0,9}[(\\\s]|getline|ENVIRON|SYMTAB|ARGV|@[\w]/.test(program.value)) return false;
  const code = awkCode(program.value);
  return code !== undefined && !/(?<!\|)\|(?!\|)|[@\\]/.test(code) && !redirectsPrint(code);
}

/** The program without its strings and regular expressions. Undefined if it is unclear where they end. */
function awkCode(program: string): string | undefined {
  let code = '';
  let previous = '';
  const lastRedirect = Math.max(program.lastIndexOf('>'), program.lastIndexOf('|'));
  for (let index = 0; index < program.length; index++) {
    const character = program.charAt(index);
    if (character === '#') return /[>|]/.test(program) ? undefined : '';
    if (character === '"' || (character === '/' && /^[(,~!&|{};\n=]?$/.test(previous))) {
      const start = index;
      for (index++; program[index] !== character; index++) {
        if (index >= program.length) return undefined;
        if (program[index] === '\\') index++;
      }
      // Some awks read on past the slash of `[/]`.
      if (character === '/' && index < lastRedirect && endsInBracket(program.slice(start, index)))
        return undefined;
      code += previous = '0';
    } else {
      if (
        character === '/' &&
        index < lastRedirect &&
        !endsWithValue(program.slice(Math.max(0, index - 40), index))
      )
        return undefined;
      code += character;
      if (character !== ' ') previous = character;
    }
  }
  return code;
}

const endsInBracket = (expression: string): boolean =>
  expression
    .replace(/\\.|\[\^?\]?(?:\[:[a-z]{1,8}:\]|\\[^\]]|[^[\]\\]){1,200}(?<!\[\^)\]/g, '')
    .includes('[');

/** After a name or a number, a slash surely divides. After `)` or a keyword it may open a regular expression. */
function endsWithValue(end: string): boolean {
  return /[\w\]] {0,9}$/.test(end) && !/\b(?:printf?|return|else|do|case|in|exit) {0,9}$/.test(end);
}

/** After `print`, a `>` outside parentheses is a redirect. */
const redirectsPrint = (code: string): boolean =>
  code.split(/[;}]/).some((statement) => {
    const start = statement.indexOf('print');
    let depth = 0;
    for (const character of start < 0 ? '' : statement.slice(start)) {
      if (character === '(') depth++;
      else if (character === ')') depth--;
      else if (character === '>' && depth <= 0) return true;
    }
    return false;
  });

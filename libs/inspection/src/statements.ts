// Danger in the languages of databases and in interpreters' one-liners.
import type { Danger } from './findings';
import { type Language, SQL_DANGERS, STATEMENT_DANGERS } from './tables/statements';

export function dangersOfStatements(language: Language, text: string): Danger[] {
  if (language !== 'sql') return STATEMENT_DANGERS[language].filter(({ pattern }) => pattern.test(text));
  // Dialects disagree on whether a backslash escapes a quote, so both readings count.
  const readings = text.includes('\\') ? [false, true] : [false];
  const statements = readings.flatMap((backslashes) => sqlCode(text, backslashes).split(';'));
  return SQL_DANGERS.filter(({ pattern, unless }) =>
    statements.some((statement) => pattern.test(statement) && !unless?.test(statement)),
  );
}

const QUERY =
  /^(?:select|show|explain|describe|desc|with|table)\b|^\\(?:d[a-z+]{0,3}|l\+?|x)(?: [\w.*"]{1,200})?$|^\.(?:tables|schema)(?: \w{1,200})?$/;
const CHANGES =
  /\b(?:insert|update|delete|merge|into|create|drop|alter|truncate|copy|call|analyze|lock)\b|.\\|\$\w{0,40}\$|#|\/\*/;
const PURE_FUNCTION =
  /^(?:count|sum|min|max|avg|round|coalesce|nullif|lower|upper|length|left|substr(?:ing)?|now|date(?:_trunc|time)?|extract|to_char|cast|version|\w{1,12}_agg|row_number|pg_\w{0,20}size(?:_pretty)?|in|as|from|join|on|and|or|not|exists|where|select|over|filter|any|using|distinct|by)$/;

/** Whether SQL surely changes nothing. Any function but the usual ones might. */
export function onlySelects(text: string): boolean {
  if (/\\'|--\S/.test(text)) return false;
  const statements = sqlCode(text, false)
    .split(';')
    .map((each) => each.trim())
    .filter(Boolean);
  const isPure = (statement: string) =>
    [...statement.matchAll(/([\w"`]{1,64}) ?\(/g)].every(([, name = '']) => PURE_FUNCTION.test(name));
  return (
    statements.length > 0 &&
    statements.every((each) => QUERY.test(each) && !CHANGES.test(each) && isPure(each))
  );
}

/** Lower-case SQL with single spaces, and without comments or the contents of strings. */
function sqlCode(text: string, backslashes: boolean): string {
  let code = '';
  const skipTo = (end: string, from: number) => {
    const found = text.indexOf(end, from);
    return found < 0 ? text.length : found + end.length - 1;
  };
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (character === "'") {
      for (index++; index < text.length && text[index] !== "'"; index++) {
        if (backslashes && text[index] === '\\') index++;
      }
      code += "''";
    } else if (text.startsWith('--', index)) {
      index = skipTo('\n', index);
      code += ' ';
    } else if (text.startsWith('/*', index) && text[index + 2] !== '!') {
      index = skipTo('*/', index + 2);
      code += ' ';
    } else code += character;
  }
  return code.toLowerCase().split(/\s/).filter(Boolean).join(' ');
}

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

// Turns a word into the arguments that it may become, as far as the text shows them.
import type { Word, WordPart } from 'unbash';
import { NAME_PRINTERS, PATH_VARIABLES } from '../tables/variables';
import { type Arg, literal, merge, NOTHING, type Stream } from './command';
import type { Line } from './line';

type Visit = (part: WordPart) => Stream;

export function expand(
  word: Pick<Word, 'text' | 'value' | 'parts'>,
  splits: boolean,
  line: Line,
  visit: Visit,
): Arg[] {
  line.budget.spend(1);
  const { parts } = word;
  if (!parts) return [literal(word.value)];

  // Fields are marked while the pieces are joined, because only what was unquoted is split.
  const fieldBreak = splits ? '\0' : ' ';
  const join = (pieces: readonly WordPart[], quoted: boolean): Arg[] =>
    pieces.reduce(
      (heads: Arg[], part) => {
        const tails = alternativesOf(part, quoted);
        return heads.flatMap((head) => tails.map((tail) => concatenate(head, tail, line)));
      },
      [literal('')],
    );

  function alternativesOf(part: WordPart, quoted: boolean): Arg[] {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [literal(part.value.split('\0', 1)[0] ?? '')];
      case 'DoubleQuoted':
      case 'LocaleString':
        return join(part.parts, true);
      case 'Glob':
      case 'ExtendedGlob':
        visit(part);
        return [literal(part.type === 'Glob' ? part.text : '*')];
      case 'BraceExpansion':
        visit(part);
        return splits ? braceAlternatives(part.text) : [literal(part.text)];
      default:
        return valuesOfExpansion(part, visit(part), line).map((arg) =>
          quoted || !arg.value.includes(' ') || arg.value === part.text
            ? arg
            : { ...arg, value: arg.value.replaceAll(' ', fieldBreak), opaque: true },
        );
    }
  }

  return join(parts, false).flatMap((arg) => {
    if (!arg.value.includes('\0')) return [arg];
    const fields = arg.value.split('\0').filter(Boolean);
    line.budget.spend(fields.length);
    return fields.map((value) => ({ ...arg, value }));
  });
}

function concatenate(head: Arg, tail: Arg, line: Line): Arg {
  line.budget.spend(head.value ? 0.25 : 0, tail.value.length);
  return {
    value: head.value + tail.value,
    dynamic: head.dynamic || tail.dynamic,
    opaque:
      head.opaque ||
      (tail.opaque && (head.value === '' || head.value[0] === '-' || tail.value.includes('\0'))),
    bulk: head.bulk || tail.bulk,
    from: merge([head.from, tail.from]),
  };
}

/** A plain `{a,b}` is exact. A range stays as written, and nested or quoted braces are a guess. */
function braceAlternatives(text: string): Arg[] {
  const inner = text.slice(1, -1);
  if (!inner.includes(','))
    return [{ ...literal(text), dynamic: true, bulk: true, opaque: /[a-z]/i.test(inner) }];
  const guessed = /[{$`'"\\]/.test(inner);
  const items = inner.replace(/[{}'"\\]/g, '').split(',');
  return items.map((item) => ({ ...literal(item), dynamic: guessed, opaque: guessed }));
}

function valuesOfExpansion(part: WordPart, from: Stream, line: Line): Arg[] {
  const unknown: Arg = { value: part.text, dynamic: true, opaque: true, from };
  if (part.type === 'ArithmeticExpansion' || part.type === 'ProcessSubstitution') {
    return [{ ...unknown, opaque: false }];
  }
  if (part.type === 'CommandExpansion') {
    const body = part.text.slice(part.text.startsWith('`') ? 1 : 2, -1).trim();
    const located = /^(?:which|command -v) ([\w.-]{1,64})$/.exec(body)?.[1];
    if (located) return [{ ...unknown, value: located, opaque: false }];
    if (body.startsWith('mktemp')) return [{ ...unknown, value: '/tmp/mktemp' }];
    if (from.paths.length > 0) return from.paths.map((value) => ({ ...unknown, value, bulk: true }));
    if (from.texts.length > 0) return from.texts.map((text) => ({ ...unknown, value: text.trim() }));
    return [{ ...unknown, opaque: !NAME_PRINTERS.test(body) || /[;|&\n]/.test(body) }];
  }

  const name = part.type === 'ParameterExpansion' ? part.parameter : part.text.slice(1);
  if (name === 'IFS') return [{ ...unknown, value: ' ' }];
  const operation = part.type === 'ParameterExpansion' ? part.operation : undefined;
  const fallback = operation?.type === 'Default' ? [{ ...unknown, value: operation.operand.value }] : [];
  const assigned = line.variables.get(name) ?? [];
  if (assigned.length === 0)
    return [{ ...unknown, opaque: !PATH_VARIABLES.has(name) || !!operation }, ...fallback];
  const changed = operation !== undefined || from !== NOTHING;
  return [...assigned.map((arg) => ({ ...arg, dynamic: true, opaque: arg.opaque || changed })), ...fallback];
}

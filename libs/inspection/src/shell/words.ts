// Turns a word into the arguments that it may become, as far as the text shows them.
import type { Word, WordPart } from 'unbash';
import { NAME_PRINTERS, PATH_VARIABLES } from '../tables/variables';
import { printsNumber } from './arithmetic';
import { type Arg, literal, merge, NOTHING, type Stream } from './command';
import type { Walk } from './walk';
import { valuesOfVariable } from './variables';

type Visit = (part: WordPart) => Stream;

/** Braces are expanded first, so they can build another expansion: `{$,}{x@P}`, `$x{a,b}`, or the `\` in `{Z..a}`. */
const BUILDS_EXPANSION = /\$[,}]|\$\w{1,64}\{|\{(?:[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])/;
/** A substitution whose output may have several words. */
const PRINTED = /^(?:\$\(|`)(?!\(|pwd)/;
const GLOB = /[*?[]/;

const EMPTY: Arg = { ...literal(''), vanishes: true, loose: true, numeric: true };
const EMPTY_QUOTED: Arg = { ...EMPTY, loose: false };

/** Any number of words, as from a glob. A file may be named `-o`. */
const several = (arg: Arg): Arg => ({
  ...arg,
  opaque: arg.opaque || /^[-*?[]/.test(arg.value),
  unseen: arg.unseen ?? 'names',
  loose: true,
});

export function expand(
  word: Pick<Word, 'text' | 'value' | 'parts'>,
  splits: boolean,
  walk: Walk,
  visit: Visit,
): Arg[] {
  walk.budget.spend(1);
  const { parts } = word;
  // zsh globs the value in `$~x`, and its globs can run code.
  if (/^\$[~=^]\w/.test(word.text)) walk.actsUnseen();
  if (!parts) return [plain(word.value)];
  if (parts.some(({ type }) => type === 'BraceExpansion') && BUILDS_EXPANSION.test(word.text))
    walk.actsUnseen();

  const join = (pieces: readonly WordPart[], quoted: boolean): Arg[] =>
    pieces.reduce(
      (heads: Arg[], part) => {
        const tails = alternativesOf(part, quoted);
        return heads.flatMap((head) => tails.map((tail) => concatenate(head, tail, walk)));
      },
      [quoted ? EMPTY_QUOTED : EMPTY],
    );

  function alternativesOf(part: WordPart, quoted: boolean): Arg[] {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [plain(part.value.split('\0', 1)[0] ?? '')];
      case 'DoubleQuoted':
      case 'LocaleString':
        return join(part.parts, true);
      case 'Glob':
      case 'ExtendedGlob':
        visit(part);
        return [several(literal(part.type === 'Glob' ? part.text : '*'))];
      case 'BraceExpansion':
        visit(part);
        return splits ? braceAlternatives(part.text) : [literal(part.text)];
      default:
        return valuesOfExpansion(part, visit(part), walk).map((arg) => {
          if (!quoted) return splits ? unquoted(arg, part.text, walk) : arg;
          // `"${list[@]}"` is a word for each element, in spite of its quotes.
          return /^\$\{?@|\[@\]/.test(part.text) ? several(arg) : arg;
        });
    }
  }

  return join(parts, false).flatMap((arg) => {
    if (!arg.value.includes('\0')) return [arg];
    const fields = arg.value.split('\0').filter(Boolean);
    walk.budget.spend(fields.length);
    // Blanks may be only a guess at what the word holds.
    return (fields.length === 0 && arg.unseen ? [''] : fields).map((value) => ({ ...arg, value }));
  });
}

const plain = (value: string): Arg => ({
  value,
  dynamic: false,
  opaque: false,
  from: NOTHING,
  vanishes: value === '',
  numeric: /^\d{0,20}$/.test(value),
});

/** NUL marks the fields while the pieces are joined, because only what was unquoted is split. */
function unquoted(arg: Arg, written: string, walk: Walk): Arg {
  const isKnown = arg.value !== written && !arg.numeric;
  const value = isKnown ? arg.value.replace(/[ \t\n]/g, '\0') : arg.value;
  const splitsElsewhere = valuesOfVariable('IFS', walk).some((separators) => separators.value !== '');
  const opaque = arg.opaque || arg.unseen !== undefined || value !== arg.value || splitsElsewhere;
  const field = { ...arg, value, opaque, loose: opaque || arg.vanishes };
  return isKnown && GLOB.test(value) ? several(field) : field;
}

function concatenate(head: Arg, tail: Arg, walk: Walk): Arg {
  walk.budget.spend(head.value ? 0.25 : 0, tail.value.length);
  const isFirst = head.vanishes === true;
  const mayVanish = isFirst && tail.vanishes;
  const splits = (arg: Arg) =>
    arg.loose && (arg.opaque || arg.unseen !== undefined || PRINTED.test(arg.value));
  const mayBeOption = head.value.startsWith('-')
    ? tail.opaque || (tail.dynamic && !tail.numeric && !head.value.includes('='))
    : isFirst && (tail.opaque || (head.dynamic && tail.value.startsWith('-')));
  return {
    value: head.value + tail.value,
    dynamic: head.dynamic || tail.dynamic,
    // What a glob matches stays one word, but the rest of an unquoted value starts words of its own.
    opaque: head.opaque || mayBeOption || (tail.opaque && tail.dynamic && tail.loose === true),
    unseen: head.unseen === 'data' ? 'data' : (tail.unseen ?? head.unseen),
    vanishes: mayVanish,
    loose:
      splits(tail) || (head.loose && (!isFirst || splits(head))) || (mayVanish && head.loose && tail.loose),
    numeric: head.numeric && tail.numeric,
    bulk: head.bulk || tail.bulk,
    from: merge([head.from, tail.from]),
  };
}

/** A plain `{a,b}` is exact. A range stays as written, and nested or quoted braces are a guess. */
function braceAlternatives(text: string): Arg[] {
  const inner = text.slice(1, -1);
  if (!inner.includes(',')) {
    const numeric = !/[^\d.]/.test(inner);
    return [
      {
        ...literal(text),
        dynamic: true,
        bulk: true,
        opaque: !numeric,
        numeric,
        loose: true,
        unseen: numeric ? undefined : 'names',
      },
    ];
  }
  const guessed = /[{$`'"\\]/.test(inner);
  const items = inner.replace(/[{}'"\\]/g, '').split(',');
  return items.map((item) => {
    if (guessed) return { ...literal(item), dynamic: true, opaque: true, loose: true, unseen: 'data' };
    return GLOB.test(item) ? several(literal(item)) : { ...plain(item), loose: item === '' };
  });
}

const MAKES_TEMPORARY = /^mktemp(?: -d)?(?: "?\/tmp\/[\w-]{1,99}(?:\.[\w-]{1,99}){0,3}"?)?$/;

function valuesOfExpansion(part: WordPart, from: Stream, walk: Walk): Arg[] {
  const unknown: Arg = {
    value: part.text,
    dynamic: true,
    opaque: true,
    vanishes: true,
    unseen: 'data',
    from,
  };
  const name: Arg = { ...unknown, opaque: false, unseen: undefined };
  if (part.type === 'ArithmeticExpansion' || part.type === 'ProcessSubstitution') {
    return [{ ...name, vanishes: false, numeric: part.type === 'ArithmeticExpansion' }];
  }
  if (part.type === 'CommandExpansion') {
    const body = part.text.slice(part.text.startsWith('`') ? 1 : 2, -1).trim();
    const located = /^(?:which|command -v) ([\w.-]{1,64})$/.exec(body)?.[1];
    if (located) return [{ ...name, value: located, unseen: 'data' }];
    if (printsNumber(body)) return [{ ...name, numeric: true }];
    const printer = body.replace(/ ?\| ?head -n? ?1$/, '');
    if (NAME_PRINTERS.some((pattern) => pattern.test(printer)))
      return [{ ...name, vanishes: body !== 'pwd' }];
    if (MAKES_TEMPORARY.test(body)) return [{ ...name, value: '/tmp/mktemp' }];
    if (body.startsWith('mktemp')) return [{ ...unknown, value: '/tmp/mktemp' }];
    if (from.paths.length > 0) return from.paths.map((value) => ({ ...unknown, value, bulk: true }));
    if (from.texts.length > 0) return from.texts.map((text) => ({ ...unknown, value: text.trim() }));
    return [unknown];
  }

  const variable = part.type === 'ParameterExpansion' ? part.parameter : part.text.slice(1);
  if (variable === 'IFS') return [{ ...unknown, value: ' ' }];
  const operation = part.type === 'ParameterExpansion' ? part.operation : undefined;
  const fallback = operation?.type === 'Default' ? [{ ...unknown, value: operation.operand.value }] : [];
  const assigned = valuesOfVariable(variable, walk);
  if (operation !== undefined || from !== NOTHING) {
    const guesses = assigned.map((arg) => ({ ...unknown, value: arg.value, bulk: arg.bulk, from: arg.from }));
    return [...(guesses.length > 0 ? guesses : [unknown]), ...fallback];
  }
  // The assignment may be in a branch that does not run, so an option in the value is not sure to be given.
  if (assigned.length > 0)
    return assigned.map((arg) => ({
      ...arg,
      dynamic: true,
      opaque: arg.opaque || arg.value.startsWith('-'),
      vanishes: true,
      loose: false,
    }));
  if (!PATH_VARIABLES.has(variable)) return [{ ...name, opaque: true }];
  return [
    { ...name, vanishes: variable !== 'HOME' && variable !== 'PWD', numeric: /^[$?#]$/.test(variable) },
  ];
}

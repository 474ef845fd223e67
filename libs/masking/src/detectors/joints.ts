// The ways in which text joins a name to its value.
import { atMost, type Hint } from '../judge/names';
import { opensQuote } from '../judge/quotes';
import { isScrambled } from '../judge/randomness';
import { endOf, matchAt, nextIndex } from '../search';

interface Mention {
  text: string;
  name: string;
  /** Where the name ends. */
  end: number;
  /** The few characters ahead of the name. */
  before: string;
  startsLine: boolean;
  hint: Hint;
}

export interface Joint {
  /** Where the value starts, and where it ends if the syntax says so. */
  at: number;
  end?: number;
  hint: Hint;
  /** `NAME=value`, `name: value` or `name = value`, or a word that follows the name. */
  style: 'tight' | 'spaced' | 'argument';
}

const QUOTE = String.raw`\\{0,7}["']`;
const TYPE = String.raw`(?:\??: ?&?(?:'static )?[A-Za-z][\w.[\]<>]{1,30}(?: \| \w{1,12})?(?= =)| string(?= =)|\[\d{0,4}\])`;
const sticky = (source: string, flags = '') => new RegExp(source, `y${flags}`);

const ASSIGNS = sticky(
  String.raw`(${QUOTE}|\*\*|\x60)?\]?${TYPE}?([ \t]{0,40})(:=|=>|[?+]=|[=!]==?|=|:(?!:)|<-|%3[Dd])(?:\*\*(?= ))?([ \t]{0,40})`,
);
const NEXT_LINE = sticky(
  String.raw`(?:[|>][-+]?|\(|\\)?\r?\n[-+]?[ \t]{1,40}(?:- )?(?=["']|[^\s:]{8,4096}(?:\r?\n|$))`,
);
/** A conversion round a literal, such as `[]byte("…")` or `SecretStr("…")`. */
const WRAPPER = sticky(String.raw`(?:new )?(?:\[\])?[A-Za-z][\w.:]{0,50}\((?=b?${QUOTE})`);
const VALUE_FIELD = sticky(
  String.raw`(?:${QUOTE})?(?:[\s,{+]|\\n|(?:type|description|sensitive)\s{0,20}=\s?(?:"[^"\n]{0,120}"|\w{1,12})|--type \w{1,20}){1,60}(?:--value[ =]|(?:${QUOTE})?(?:(?:parameter)?value|default|content)(?:${QUOTE})? {0,20}[:=] {0,4})`,
  'i',
);
const ELEMENT = sticky(
  String.raw`(?:(?: [\w:]{1,30}="[^"<>]{0,100}"){0,4}>|["']>|</(?:key|name)>\s{0,40}<(?:string|value)>)\s{0,40}(?:<!\[CDATA\[)?`,
);
const ELEMENT_END = /\s{0,40}<|\]\]>|\n/g;
const NEXT_ARGUMENT = sticky(
  String.raw`${QUOTE}(?:,\s{0,40}|\)\)?\.(?:send_?[kK]eys|fill|type)\(|\]? (?:\|\||\?\?) |\) or )(?=${QUOTE})`,
);
const CALL = sticky(String.raw`(?:\(| (?:\|\||\?\?) )(?=${QUOTE})`);
const PROSE = sticky(
  String.raw`(?: (?:for|of|on|to|in|from)(?: [^\s:]{1,40}){1,6}?)?(?:(?: (?:is|was|to|be|as|now|still|set|changed|been|has|should|will)){1,4}:?|:) `,
  'i',
);
const SPACE = sticky(String.raw`[ \t]{1,40}(?:\\\r?\n[ \t]{0,40})?`);
const LAST_ON_LINE = sticky(String.raw`\S{1,256}(?:\r?\n|$)`);

function assignment({ text, name, end, before, hint }: Mention): Joint | undefined {
  const match = matchAt(text, end, ASSIGNS);
  if (!match) return undefined;
  const [, quote, left, operator = '', right] = match;
  const at = endOf(match);
  if (/^[=!]=/.test(operator)) {
    return opensQuote(text, at) ? { at, hint: atMost('likely', hint), style: 'spaced' } : undefined;
  }
  if (before.endsWith('${')) {
    const isDefault = operator === ':=' || text[at] === '-';
    return isDefault ? { at: operator === ':' ? at + 1 : at, hint, style: 'argument' } : undefined;
  }
  // `TOKEN= git push` sets nothing, and runs the next word.
  if (operator === '=' && !left && !quote && right)
    return { at, hint: atMost('possible', hint), style: 'spaced' };
  if (operator === ':' && !right && !quote && !opensQuote(text, at) && text[at] !== '\n') {
    // Part of a URL, an ARN or an image's tag.
    if (/[/:]$/.test(before) || /^-[a-z]$/.test(name)) return undefined;
    return { at, hint: atMost('likely', hint), style: 'tight' };
  }
  const wrapper = matchAt(text, at, WRAPPER);
  if (wrapper) return { at: endOf(wrapper), hint: atMost('possible', hint), style: 'argument' };
  const below = operator === ':' || left ? matchAt(text, at, NEXT_LINE) : null;
  if (below) return { at: endOf(below), hint: atMost('possible', hint), style: 'spaced' };
  return { at, hint, style: operator === '=' && !left ? 'tight' : 'spaced' };
}

/** `{name: "DB_PASSWORD", value: …}` in JSON, YAML, XML or HCL. */
function valueField({ text, end, hint }: Mention): Joint | undefined {
  const match = matchAt(text, end, VALUE_FIELD);
  return match ? { at: endOf(match), hint, style: 'argument' } : undefined;
}

function element({ text, end, before, hint }: Mention): Joint | undefined {
  const match =
    /(?:<(?:\w{1,20}:)?|(?:name|key)=["']|<(?:key|name)>)$/.test(before) && matchAt(text, end, ELEMENT);
  if (!match) return undefined;
  const at = endOf(match);
  const valueEnd = nextIndex(text, at, ELEMENT_END);
  const isClosed = /^\s{0,40}<\/|^\]\]>/.test(text.slice(valueEnd, valueEnd + 42));
  return isClosed ? { at, end: valueEnd, hint, style: 'argument' } : undefined;
}

/** `setPassword("…")`, `("X-Api-Key", "…")`, `["--token", "…"]`, `env.TOKEN || "…"`. */
function call({ text, name, end, before, hint }: Mention): Joint | undefined {
  const next = matchAt(text, end, NEXT_ARGUMENT);
  if (next) {
    const isFlag = name.startsWith('--') && !/^\\{0,7}["']-/.test(text.slice(endOf(next), endOf(next) + 9));
    // In the middle of a list of words, the next is only another word.
    const isPair = /[([{]\s{0,20}\\?["'][^"']{0,20}$/.test(before);
    if (!isFlag && !isPair && !isScrambled(text.slice(endOf(next), endOf(next) + 16))) return undefined;
    return { at: endOf(next), hint: isFlag ? hint : atMost('likely', hint), style: 'argument' };
  }
  const match = matchAt(text, end, CALL);
  if (!match) return undefined;
  const sets = /(?:^|\.)(?:set|with|password$)/i.test(name) || match[0] !== '(';
  if (/(?:^|\.)(?:get|read|fetch|find|load|delete)/i.test(name) && !sets) return undefined;
  return { at: endOf(match), hint: sets ? hint : atMost('possible', hint), style: 'argument' };
}

function flag({ text, name, end, hint }: Mention): Joint | undefined {
  const match = name.startsWith('-') ? matchAt(text, end, SPACE) : null;
  if (!match) return undefined;
  // "Pass --password to set it" is a sentence.
  const isSentence = /^(?:to|is|or|and|flag|option|argument|for|if|with)\b/.test(
    text.slice(endOf(match), endOf(match) + 9),
  );
  return isSentence ? undefined : { at: endOf(match), hint, style: 'argument' };
}

/** "the password for staging is …", `PASSWORD '…'` in SQL, `requirepass …`, `config set api_key …`. */
function nextWord({ text, name, end, before, startsLine, hint }: Mention): Joint | undefined {
  const prose = matchAt(text, end, PROSE);
  const match = prose ?? matchAt(text, end, SPACE);
  if (!match) return undefined;
  const at = endOf(match);
  // `kubectl get secret NAME`
  if (!prose && /^secrets?$/.test(name) && /\b(?:get|describe|delete|edit|patch|create) $/.test(before))
    return undefined;
  if (hint.confidence === 'possible') {
    const isKey =
      /(?:api|access|secret|private|licen[sc]e|encryption|signing|master|admin) $/i.test(before) ||
      /_KEY$/.test(name);
    return isKey || (prose && hint.kind === 'key') ? { at, hint, style: 'argument' } : undefined;
  }
  const isSetting =
    /\b(?:set|setx|setenv|config|ENV|#define|-g?x) $/.test(before) || before.endsWith(' SET ');
  const endsLine = matchAt(text, at, LAST_ON_LINE) !== null;
  const isDirective = startsLine && /^[^A-Z]/.test(name) && endsLine;
  const isSql = text[at] === "'" && /^(?:PASSWORD|password)$/.test(name) && !/["'] ?$/.test(before);
  // A name that is also a word of English may be followed by any other.
  const isOwnName = !/^pass(?:word|phrase|code)$/i.test(name);
  if (!prose && (isSql || (((isSetting && endsLine) || isDirective) && isOwnName)))
    return { at, hint, style: 'argument' };
  const isLikely = prose !== null || isDirective || isSetting || hint.confidence === 'certain';
  return { at, hint: atMost(isLikely ? 'likely' : 'possible', hint), style: 'argument' };
}

export function jointAfter(mention: Mention): Joint | undefined {
  return (
    valueField(mention) ??
    element(mention) ??
    assignment(mention) ??
    call(mention) ??
    flag(mention) ??
    nextWord(mention)
  );
}

// A secret's name, something that joins it to a value, and the value: in any syntax, since text seldom says which.
import { couldRun } from '../judge/executable';
import { isCallee, isIdentifier } from '../judge/harmless';
import { atMost, type Hint, hintOfName, STEM } from '../judge/names';
import { opensQuote, quotedAt } from '../judge/quotes';
import type { Scan } from '../scan';
import { eachMatch, endOf, matchAt, nextIndex } from '../search';
import { type Joint, jointAfter } from './joints';

const ANY_STEM = new RegExp(STEM.source, 'gi');
const NAME_CHARACTER = /[\w.-]/;
const NAME_END = /[^\w.-]/g;
const NESTED_END = /[\s"'`;&|<>()\\,:]|=(?=[^=\s])/g;
const WORD_END = /\s/g;
const SCHEME =
  /(?:Bearer|Basic|Token|Bot|Api-?Key|Key|SSWS|OAuth|Splunk|GenieKey|Negotiate|NTLM|DPoP|\w{1,12}-\w{0,8}(?:key|token)) {1,4}(?=\S)/iy;
const STARTS_LINE = /(?:^|\n)[-+]?[ \t]{0,24}(?:- |export |ENV |ARG )?$/;
const UNQUOTED_PHRASE = /[a-z]{2,20}(?: [a-z]{2,20}){2,23}(?=\r?\n|$)/y;
const SENTENCE = /\b(?:the|an|is|to|of|for|and|or|in|if|not|be|it|this|that|with|used|please|see)\b/;
const QUOTED_WORDS = /["']([a-z]{1,20}(?:[_.-][a-z]{1,20}){1,8})["']/iy;
const LIST_GAP = /[[,]\s{0,40}/y;
const BACKTICKED = /`[^\s`$]{1,512}`/y;
const BRACED = /\{[^\s}]{1,256}\}(?=[;"']|$)/y;
/** What a variable that holds a secret, or its type, tends to be called. */
const CODE_NAME =
  /[a-z][A-Z]|[_.]|->|::|^[A-Z]|^(?:pwd?|pass|secret|key|value|val|input|hashed|hash|data|result|\w{1,2})$/;
/** In Protocol Buffers, `string token = 2;` numbers a field. */
const FIELD_TYPE = /(?:^|\n)[-+]?[ \t]{0,24}(?:(?:optional|required|repeated) )?(?:string|bytes) $/;
const FIELD_NUMBER = / = \d{1,3}(?:;| \[)/y;

interface Named extends Joint {
  name: string;
  startsLine: boolean;
}

/** Whether an unquoted word is source code or the next word of a sentence, rather than a literal. */
function isCodeOrProse(
  { text, isShell }: Scan,
  { style, name, startsLine, at }: Named,
  end: number,
): boolean {
  const value = text.slice(at, Math.min(end, at + 600));
  const after = text.slice(end, end + 3);
  if (/^[[{]/.test(value) || (style === 'argument' && /^-(?:-|[a-z]{1,20}$)|^[a-z]{2,12}=[^=]/.test(value)))
    return true;
  if (/^[A-Za-z_][\w.]{0,80}\[/.test(value) && isIdentifier(value.slice(0, value.indexOf('[')))) return true;
  // A Rust macro, as in `vec![0; 32]`.
  if (style === 'spaced' && /^[a-z_]{2,20}!\[/.test(value)) return true;
  if (after.startsWith('(') && (style !== 'tight' || name !== name.toUpperCase())) return isCallee(value);
  if (style === 'argument' || !isIdentifier(value)) return false;
  if (style === 'tight') {
    if (name === name.toUpperCase() && !after.startsWith(',')) return false;
    return (
      /^[,)]/.test(after) ||
      (!isShell && /\.|(?:password|token|secret|key)$/i.test(value) && CODE_NAME.test(value))
    );
  }
  return CODE_NAME.test(value) || /^[,;)}<]|^ [^#\s]/.test(after) || (!startsLine && !/^["']/.test(after));
}

function readBare(scan: Scan, named: Named, isNested: boolean): number {
  const { text } = scan;
  const { at, hint, style, startsLine } = named;
  const phrase = style === 'spaced' && startsLine ? matchAt(text, at, UNQUOTED_PHRASE) : null;
  if (phrase && !SENTENCE.test(phrase[0]) && scan.literal(at, endOf(phrase), hint)) return endOf(phrase);

  const end = scan.bareEnd(at, isNested ? NESTED_END : undefined);
  if (isCodeOrProse(scan, named, end)) return end;
  // In a settings file a password runs to the end of its line. In a shell an operator ends it.
  const isSetting = startsLine && (!scan.isShell || style === 'spaced' || scan.hasHeredoc);
  const runsOn = isSetting && end > at && /[;&|<>()]/.test(text.charAt(end));
  if (scan.literal(at, end, hint) && runsOn) {
    const wordEnd = nextIndex(text, end, WORD_END);
    if (!/[ \t]/.test(text.charAt(wordEnd))) scan.tail(end, wordEnd, hint.kind);
  }
  return end;
}

/** A string in backticks is a literal in prose and JavaScript, and a command in a shell. ODBC quotes in braces. */
function readWrapped(scan: Scan, { at, hint, style }: Named, before: string): boolean {
  const isOdbc = style === 'tight' && before.endsWith(';');
  const isLiteral = style !== 'tight' && !scan.isShell;
  const match = isOdbc
    ? matchAt(scan.text, at, BRACED)
    : isLiteral
      ? matchAt(scan.text, at, BACKTICKED)
      : null;
  if (match && !couldRun(match[0].slice(1, -1)))
    scan.literal(at + 1, endOf(match) - 1, atMost('likely', hint));
  return match !== null;
}

function readList(scan: Scan, { at: start, hint }: Named): number {
  let at = start;
  for (let gap; (gap = matchAt(scan.text, at, LIST_GAP));) {
    const item = quotedAt(scan.text, endOf(gap));
    if (!item) break;
    scan.literal(item.start, item.end, atMost('likely', hint));
    at = item.after;
  }
  return at;
}

/** `VendorApiKey => "vendor_api_key"` gives a constant its name. One word, as in `pass = "pass"`, may be a weak password. */
function spellsName(text: string, at: number, name: string): boolean {
  const value = matchAt(text, at, QUOTED_WORDS)?.[1];
  const letters = (words: string) => words.replace(/[_.-]/g, '').toLowerCase();
  return value !== undefined && letters(value) === letters(name);
}

export function findNamedValues(scan: Scan): void {
  const { text } = scan;
  const hints = new Map<string, Hint | undefined>();
  // A value may hold further names, as `key=https://…?token=…` does. Theirs are read short, to stay linear.
  let bareTo = 0;
  let listTo = 0;

  eachMatch(text, ANY_STEM, (stem) => {
    let start = stem.index;
    while (start > 0 && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    if (text[start - 1] === '\\' && start < stem.index) start++;
    const end = nextIndex(text, stem.index, NAME_END);
    const name = text.slice(start, end).replace(/^[-+](?=[A-Z_]{2})/, '');
    if (!hints.has(name)) hints.set(name, hintOfName(name));
    const hint = hints.get(name);
    if (!hint) return end;

    const before = text.slice(Math.max(0, start - 40), start);
    if (matchAt(text, end, FIELD_NUMBER) && FIELD_TYPE.test(before)) return end;
    const startsLine = STARTS_LINE.test(before);
    const joint = jointAfter({ text, name, end, before, startsLine, hint });
    if (!joint) return end;
    const named: Named = { at: joint.at, hint: joint.hint, style: joint.style, name, startsLine };

    if (spellsName(text, joint.at, name)) return end;
    if (joint.end !== undefined) scan.literal(joint.at, joint.end, joint.hint);
    else if (opensQuote(text, joint.at)) scan.value(joint.at, joint.hint);
    else if (text[joint.at] === '[') listTo = joint.at < listTo ? listTo : readList(scan, named);
    else if (!readWrapped(scan, named, before)) {
      const scheme = joint.style === 'spaced' ? matchAt(text, joint.at, SCHEME) : null;
      if (scheme) scan.value(endOf(scheme), { ...hint, confidence: 'likely' });
      else bareTo = Math.max(bareTo, readBare(scan, named, joint.at < bareTo));
    }
    return end;
  });
}

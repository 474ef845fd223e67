// Detectors say where a secret may be. This decides how much of what is there can be hidden.
import {
  couldRun,
  encodesCommand,
  type Evaluation,
  isCommandLine,
  isEchoedToInterpreter,
  isInProgramPlace,
  isProgram,
} from './judge/executable';
import { HOST, isHarmless, isMessage } from './judge/harmless';
import { atMost, type Hint } from './judge/names';
import { closingQuotes, opensQuote, quotedAt } from './judge/quotes';
import { looksRandom } from './judge/randomness';
import { eachMatch, endOf, matchAt, nextIndex } from './search';
import { BLANK, type Span } from './spans';

/** What can start, join or redirect a command, or expand to something else. No mask ever covers one. */
const OPERATOR =
  /[;&|<>(){}`"'\n\r]|\\[nrt]?|[$#%](?=[({])|(?<!\$)\$(?=(?:[A-Z_]{3,64}\d{0,2}|[a-z_]{3,64})(?!\w))/g;
const BARE_END = /[\s"'`;&|<>()]|\\(?![!#@*?])|[$#]\{|\$\(|\{\{|,(?=[\w.-]{1,40}[=:])/g;
const SCHEME =
  /^(?:Bearer|Basic|Token|Bot|Api-?Key|Key|SSWS|OAuth|Splunk|GenieKey|Negotiate|NTLM|DPoP|[\w-]{1,20}-(?:key|\w{0,8}token)) {1,4}(?=\S)/i;
const AT_HOST = new RegExp(String.raw`@(?:${HOST}|tcp\(|[a-z][\w.-]{0,80}:\d{2,5}(?!\w))`);
const LOWER_WORDS = /^[a-z]{1,20}\d{0,3}(?:[-_.:/](?:[a-z]{1,20}\d{0,3}|[a-z]\d[a-z]|\d{1,4})){1,12}$/;

/** A key in a cache or a store, such as `user:9f8e…` or `deps-linux-9f8e…`. */
const ADDRESS = /^[a-z]{2,20}:|^[a-z]{3,20}\/[a-z0-9]{2,20}\/|^(?:[a-z]{3,20}-){2}[a-z0-9-]{1,80}$/;

function fits(value: string, { confidence, kind }: Hint): boolean {
  if (confidence === 'certain') return true;
  if (value.includes(BLANK)) return looksRandom(value.replaceAll(BLANK, ''));
  if (confidence === 'possible')
    return value.length >= 12 && !(kind === 'key' && ADDRESS.test(value)) && looksRandom(value);
  if (/^[\d.:-]{1,24}$/.test(value))
    return !/\D/.test(value) && value.length >= (kind === 'password' ? 4 : 8);
  if (value.length < 6) return false;
  return looksRandom(value) || (/[\d!@#$%^*+]/.test(value) && !LOWER_WORDS.test(value));
}

export class Scan {
  readonly spans: Span[] = [];
  readonly hasHeredoc: boolean;
  private closingQuotes: Set<number> | undefined;

  constructor(
    readonly text: string,
    readonly isShell: boolean,
    private readonly evaluation: Evaluation,
  ) {
    this.hasHeredoc = isShell && text.includes('<<');
  }

  /** For a stretch that is known to be one inert token. */
  add(start: number, end: number, kind: string): boolean {
    if (this.evaluation.runsText && encodesCommand(this.text.slice(start, end))) return false;
    this.spans.push({ start, end: this.beforeSubstitution(end), kind });
    return true;
  }

  /** Where an unquoted value ends, less the punctuation of whatever surrounds it. */
  bareEnd(start: number, stop = BARE_END): number {
    let end = nextIndex(this.text, start, stop);
    while (end > start && ',.:]}'.includes(this.text.charAt(end - 1))) end--;
    return end;
  }

  /** Reads the quoted or bare value that starts here, and returns where it ends. */
  value(at: number, hint: Hint): number {
    const quoted = quotedAt(this.text, at);
    const start = at + (opensQuote(this.text, at)?.[0].length ?? 0);
    const end = quoted?.end ?? this.bareEnd(start);
    // With no partner, the quote may have closed a string, and then this is code.
    const isCode = !quoted && start > at && (this.text[end] === '(' || /[+.,]/.test(this.text.charAt(start)));
    if (!isCode) this.literal(start, end, hint);
    return end;
  }

  /** Masks what it safely can of a value whose extent is known, and says whether that was anything. */
  literal(from: number, to: number, hint: Hint): boolean {
    const end = this.beforeSubstitution(to);
    const scheme = SCHEME.exec(this.text.slice(from, Math.min(end, from + 40)))?.[0] ?? '';
    const start = from + scheme.length;
    if (scheme) hint = { ...hint, confidence: 'likely' };
    const value = this.text.slice(start, end);
    if (matchAt(value, 0, OPERATOR)) return this.pieces(start, end, hint);
    const space = value.search(/\s/);
    if (space < 0) return this.word(start, end, hint);
    if (this.isPassphrase(start, value, hint)) return this.add(start, end, hint.kind);
    return this.word(start, start + space, atMost('possible', hint));
  }

  /** Masks the generated-looking pieces between operators, as in the tail of `Xk29&Qm9z`. */
  tail(start: number, end: number, kind: string): boolean {
    const pieces = this.split(start, end).filter(([from, to]) => !couldRun(this.text.slice(from, to)));
    return (
      pieces.filter(([from, to]) => !this.text.startsWith('${', from - 2) && this.add(from, to, kind))
        .length > 0
    );
  }

  /** A workspace's pattern is trusted to find a secret, but a loose one must not become a place to hide code. */
  custom(start: number, end: number, kind: string): void {
    const value = this.text.slice(start, end);
    const operator = start + nextIndex(value, 0, OPERATOR);
    const words = this.text.slice(start, operator).split(/\s/);
    const isCommand = words.length > 1 && (isCommandLine(words) || words.some(isProgram));
    this.spans.push({ start, end: isCommand ? start + (words[0] ?? '').length : operator, kind });
    if (!isCommand && !/[ \t]/.test(value)) this.tail(operator, end, kind);
  }

  private beforeSubstitution(end: number): number {
    return this.text[end - 1] === '$' && /[({]/.test(this.text.charAt(end)) ? end - 1 : end;
  }

  private word(start: number, end: number, hint: Hint): boolean {
    const whole = this.text.slice(start, end);
    if (isHarmless(whole)) return false;
    const value = whole.slice(0, AT_HOST.exec(whole)?.index);
    if (!value || isProgram(value) || (value !== whole && isHarmless(value))) return false;
    if (!fits(value, hint) || (this.isRun(start, end, hint) && couldRun(value))) return false;
    return this.add(start, start + value.length, hint.kind);
  }

  private pieces(start: number, end: number, hint: Hint): boolean {
    const pieces = this.split(start, end);
    const [first] = pieces;
    if (!first) return false;
    const textOf = ([from, to]: [number, number]) => this.text.slice(from, to);
    const leads = first[0] === start;
    if (leads && isHarmless(textOf(first)) && textOf(first).length > 3) return false;
    // With spaces as well as operators it reads as code, unless nothing in it could run.
    const isCode =
      /[ \t]|\$\(|`/.test(this.text.slice(start, end)) && pieces.some((piece) => couldRun(textOf(piece)));
    // A template or a regular expression is all short pieces and words.
    const isGenerated = pieces.some(
      (piece) => /[A-Za-z0-9]{4}/.test(textOf(piece)) && looksRandom(textOf(piece)),
    );
    const isData = !isCode && isGenerated && hint.confidence !== 'possible' && !this.isRun(start, end, hint);
    const hasTail = isData && this.tail(leads ? first[1] : start, end, hint.kind);
    if (!leads || (this.text[first[1]] === '(' && (couldRun(textOf(first)) || /^[+.,]/.test(textOf(first)))))
      return hasTail;
    return (
      this.word(start, first[1], hasTail ? { ...hint, confidence: 'certain' } : atMost('likely', hint)) ||
      hasTail
    );
  }

  /** The stretches between operators and spaces. */
  private split(start: number, end: number): [number, number][] {
    const value = this.text.slice(start, end).replace(/[ \t]/g, ';');
    const pieces: [number, number][] = [];
    let from = 0;
    eachMatch(value, OPERATOR, (match) => {
      if (match.index > from) pieces.push([start + from, start + match.index]);
      from = endOf(match);
    });
    if (from < value.length) pieces.push([start + from, end]);
    return pieces;
  }

  private isPassphrase(start: number, value: string, hint: Hint): boolean {
    const isMeant =
      hint.confidence === 'certain' ||
      (hint.confidence === 'likely' && /^[a-z ]{9,200}$/.test(value) && looksRandom(value));
    if (!isMeant || this.isRun(start, start + value.length, hint) || value !== value.trim()) return false;
    const words = value.split(/\s/);
    if (isMessage(value) || isCommandLine(words) || words.some((word) => /^\$|:\/\//.test(word)))
      return false;
    // In `A="password="x deploy prod""` the quote ends a string, and what follows it runs.
    this.closingQuotes ??= closingQuotes(this.text, this.isShell);
    return !this.closingQuotes.has(start - 1) || /^(?:"""|''')$/.test(this.text.slice(start - 3, start));
  }

  private isRun(start: number, end: number, { variable }: Hint): boolean {
    if (variable !== undefined && this.evaluation.variables.has(variable)) return true;
    return (
      isInProgramPlace(this.text, start) ||
      (this.evaluation.runsText && isEchoedToInterpreter(this.text, start, end))
    );
  }
}

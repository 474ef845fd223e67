import { type Json, type JsonObject, numberFrom } from './value';

export const MAX_JSON_DEPTH = 64;
const MAX_EXPONENT_DIGITS = 100;

/** Says where the text went wrong and never quotes it, because it may hold a secret. */
export class JsonError extends Error {
  override readonly name = 'JsonError';

  constructor(
    readonly kind: 'syntax' | 'repeated_key' | 'too_large',
    message: string,
  ) {
    super(message);
  }
}

/** Reads untrusted JSON. Unlike `JSON.parse` it keeps every digit, refuses a repeated key and bounds nesting. */
export function readJson(text: string, maxDepth = MAX_JSON_DEPTH): Json {
  return new Reader(text, maxDepth).document();
}

const MAY_HOLD_EXACT_NUMBER = /(?:^|[:,[])-?(?:[\d.]{16}|[\d.]{1,15}[eE])/;
// Our envelopes wrap an ask that may itself be nested to the limit.
const OWN_DEPTH = 2 * MAX_JSON_DEPTH;

/** Reads what `writeJson` wrote, with the faster native parser unless that could round a number. */
export function readOwnJson<T = Json>(text: string): T {
  return (MAY_HOLD_EXACT_NUMBER.test(text) ? readJson(text, OWN_DEPTH) : JSON.parse(text)) as T;
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?(\d+))?/y;
const LITERALS = { true: true, false: false, null: null };

class Reader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly maxDepth: number,
  ) {}

  document(): Json {
    if (this.text.startsWith('\ufeff')) this.at++;
    const value = this.value(0);
    if (this.peek() !== undefined) this.expected('the end of the text');
    return value;
  }

  private value(depth: number): Json {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first !== '{' && first !== '[') return this.scalar();
    if (depth === this.maxDepth) this.fail('too_large', `nesting deeper than ${this.maxDepth} levels`);
    this.at++;
    return first === '{' ? this.object(depth + 1) : this.array(depth + 1);
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {};
    if (this.take('}')) return object;
    do {
      if (this.peek() !== '"') this.expected('a key in double quotes');
      const start = this.at;
      const key = this.string();
      if (Object.hasOwn(object, key)) this.fail('repeated_key', 'a repeated key', start);
      if (!this.take(':')) this.expected('":"');
      const value = this.value(depth);
      // Assigning to `__proto__` would swap the prototype and hide the member from the reviewer.
      if (key !== '__proto__') object[key] = value;
      else
        Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
    } while (this.take(','));
    if (!this.take('}')) this.expected('"," or "}"');
    return object;
  }

  private array(depth: number): Json[] {
    const array: Json[] = [];
    if (this.take(']')) return array;
    do array.push(this.value(depth));
    while (this.take(','));
    if (!this.take(']')) this.expected('"," or "]"');
    return array;
  }

  private string(): string {
    const start = this.at++;
    while (this.at < this.text.length && this.text[this.at] !== '"') {
      this.at += this.text[this.at] === '\\' ? 2 : 1;
    }
    if (this.at >= this.text.length) this.fail('syntax', 'a string that never closes', start);
    try {
      return JSON.parse(this.text.slice(start, ++this.at)) as string;
    } catch {
      return this.fail('syntax', 'a string with a bad escape or an unescaped control character', start);
    }
  }

  private scalar(): Json {
    NUMBER.lastIndex = this.at;
    const number = NUMBER.exec(this.text);
    if (number) {
      if ((number[1]?.length ?? 0) > MAX_EXPONENT_DIGITS) {
        this.fail('too_large', `an exponent of more than ${MAX_EXPONENT_DIGITS} digits`);
      }
      this.at = NUMBER.lastIndex;
      return numberFrom(number[0]);
    }
    for (const [word, value] of Object.entries(LITERALS)) {
      if (!this.text.startsWith(word, this.at)) continue;
      this.at += word.length;
      return value;
    }
    return this.expected('a value');
  }

  /** The next character that is not white space. */
  private peek(): string | undefined {
    for (; ; this.at++) {
      const next = this.text[this.at];
      if (next !== ' ' && next !== '\n' && next !== '\r' && next !== '\t') return next;
    }
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private expected(what: string): never {
    return this.fail('syntax', `expected ${what}`);
  }

  private fail(kind: JsonError['kind'], what: string, at = this.at): never {
    const lines = this.text.slice(0, at).split('\n');
    throw new JsonError(kind, `${what} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
  }
}

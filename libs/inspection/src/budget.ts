// The limits of one inspection. Whatever passes one is reported as uninspectable, so padding hides nothing.
import { type Context, createContext, Script } from 'node:vm';

const MAX_STEPS = 60_000;
const MAX_CHARACTERS = 4 * 2 ** 20;
const MAX_HEREDOCS = 500;
const MAX_RESCANNED_CHARACTERS = 2 ** 22;
const DEADLINE_MS = 500;

export class Budget {
  private steps = 0;
  private characters = 0;

  /** Throws once the call has cost more than any honest command does. */
  spend(steps: number, characters = 0): void {
    this.steps += steps;
    this.characters += characters;
    if (this.steps > MAX_STEPS || this.characters > MAX_CHARACTERS)
      throw new RangeError('Too much to inspect');
  }
}

/** The parser reads the text again for each level of substitution, and is quadratic in here-documents. */
export function isCheapToParse(text: string): boolean {
  let [depth, deepest, heredocs] = [0, 0, 0];
  for (let index = 0; index < text.length; index++) {
    const [character, next] = [text[index], text[index + 1]];
    if (character === '$' && (next === '(' || next === '{' || next === '['))
      deepest = Math.max(deepest, ++depth);
    else if ((character === ')' || character === '}' || character === ']') && depth > 0) depth--;
    else if (character === '<' && next === '<' && /['"\\A-Za-z_-]/.test(text[index + 2] ?? '')) heredocs++;
  }
  return heredocs <= MAX_HEREDOCS && deepest * text.length <= MAX_RESCANNED_CHARACTERS;
}

/** Made on first use: it takes milliseconds, and a hook loads this file without needing it. */
let made: Context | undefined;
const callWork = new Script('work()');

/**
 * `isCheapToParse` cannot know what is quoted, so crafted text gets past it. `vm` serves only as the way to
 * interrupt our own synchronous function; no text of a call is evaluated.
 */
export function withDeadline(work: () => void): void {
  const context = (made ??= createContext({}));
  context['work'] = work;
  try {
    callWork.runInContext(context, { timeout: DEADLINE_MS });
  } finally {
    context['work'] = undefined;
  }
}

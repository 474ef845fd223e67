// A workspace's own formats. They run on RE2, in which one search is linear in the text.
import { type FieldError, type MaskPattern, ProblemError } from '@holdpoint/contracts';
import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSException, RE2Set } from 're2js';
import type { Scan } from './scan';

/**
 * Finding every match is many searches, and each may read to the end of its input (`a+b|a` does). Searching in
 * overlapping windows keeps the whole linear. A match that reaches the end of its window gets a wider one.
 */
const WINDOW = 3072;
const OVERLAP = 1024;
const MAX_INSTRUCTIONS = 2000;
const CACHED_LISTS = 32;
const AUTOMATON_BYTES = 2 ** 21;
/** One call's share of time for these patterns. Past it the call is refused, never passed on half masked. */
const BUDGET_MS = 3000;

interface Compiled {
  each: { name: string; expression: RE2JS }[];
  /** Tells in one pass which of them a text needs. */
  any: RE2Set;
}

const COMPILED = new LRUCache<string, Compiled, readonly MaskPattern[]>({
  max: CACHED_LISTS,
  memoMethod: (_key, _stale, { context }) => compile(context),
});

function faultOf(pattern: string): string | undefined {
  try {
    const expression = RE2JS.compile(pattern, RE2JS.MULTILINE);
    if (expression.programSize() > MAX_INSTRUCTIONS) return 'is too complex: use smaller repeat counts';
    const matchesNothing = ['', 'a', ' a '].some((probe) => {
      const matcher = expression.matcher(probe);
      return matcher.find() && matcher.start() === matcher.end();
    });
    return matchesNothing ? 'matches the empty string: make it require at least one character' : undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return `is not valid RE2, which has no lookaround or backreferences (${error.message})`;
  }
}

export function checkPatterns(patterns: readonly MaskPattern[]): FieldError[] {
  return patterns.flatMap(({ name, pattern }, index) => {
    const errors: FieldError[] = [];
    if (patterns.findIndex((other) => other.name === name) < index) {
      errors.push({
        path: ['patterns', index, 'name'],
        message: `repeats "${name}": give each pattern its own name`,
      });
    }
    const message = faultOf(pattern);
    if (message) errors.push({ path: ['patterns', index, 'pattern'], message });
    return errors;
  });
}

function compile(patterns: readonly MaskPattern[]): Compiled {
  const any = new RE2Set(RE2Set.UNANCHORED, RE2JS.MULTILINE, AUTOMATON_BYTES);
  const each = patterns.map(({ name, pattern }) => {
    const fault = faultOf(pattern);
    if (fault) throw new ProblemError('invalid_request', `The masking pattern "${name}" ${fault}.`);
    any.add(pattern);
    return { name, expression: RE2JS.compile(pattern, RE2JS.MULTILINE) };
  });
  any.compile();
  return { each, any };
}

/** The patterns of one workspace, for the length of one call. */
export class WorkspacePatterns {
  private readonly compiled: Compiled;
  private spentMs = 0;

  constructor(patterns: readonly MaskPattern[]) {
    this.compiled = COMPILED.memo(JSON.stringify(patterns), { context: patterns });
  }

  find(scan: Scan): void {
    for (const index of this.compiled.any.match(scan.text)) {
      const pattern = this.compiled.each[index];
      if (pattern) this.findAll(scan, pattern.name, pattern.expression);
    }
  }

  private findAll(scan: Scan, name: string, expression: RE2JS): void {
    const { text } = scan;
    const group = Math.min(1, expression.groupCount());
    let width = WINDOW;
    for (let at = 0; at < text.length;) {
      const startedMs = performance.now();
      // One character of what came before, so that `^` and `\b` mean what they do in the whole text.
      const origin = Math.max(0, at - 1);
      const window = text.slice(origin, at + width);
      const isLast = at + width >= text.length;
      const matcher = expression.matcher(window);
      let next = isLast ? text.length : at + WINDOW - OVERLAP;
      const limit = next;
      let isCut = false;
      for (let found = expression.test(window) && matcher.find(at - origin); found; found = matcher.find()) {
        if (origin + matcher.start() >= limit) break;
        isCut = !isLast && matcher.end() > window.length - OVERLAP / 2;
        if (isCut) {
          next = origin + matcher.start();
          break;
        }
        const part = matcher.start(group) < 0 ? 0 : group;
        scan.custom(origin + matcher.start(part), origin + matcher.end(part), name);
        next =
          width > WINDOW ? Math.max(at + 1, origin + matcher.end()) : Math.max(next, origin + matcher.end());
        if (width > WINDOW) break;
      }
      [at, width] = [next, isCut ? width * 4 : WINDOW];
      this.charge(name, performance.now() - startedMs);
    }
  }

  private charge(name: string, elapsedMs: number): void {
    this.spentMs += elapsedMs;
    if (this.spentMs <= BUDGET_MS) return;
    throw new ProblemError(
      'too_large',
      `The masking pattern "${name}" takes too long on this text. Send less, or ask an admin to narrow the pattern.`,
    );
  }
}

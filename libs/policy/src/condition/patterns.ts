import { RE2JS } from 're2js';
import { cached } from './cache';

/** RE2 never backtracks. This throws if the pattern is not in its syntax. */
export const compilePattern = cached(
  (pattern) => RE2JS.compile(pattern),
  50_000,
  (_, compiled) => 100 + compiled.programSize(),
);

/** The most work that matching can take for each character. */
export const patternSize = (pattern: string): number => compilePattern(pattern).programSize();

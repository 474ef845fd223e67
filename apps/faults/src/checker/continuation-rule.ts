import type { Continued } from '../evidence';

/** It goes by what the processes themselves did and read, and by nothing that Holdpoint keeps. */
export function* oneRunner({ key, ids, runs, readings }: Continued): Iterable<string> {
  const it = `The continuation of ${key}`;
  if (new Set(ids).size > 1) yield `${it} had ${new Set(ids).size} ids.`;
  if (runs.length > 1) {
    yield `${it} was run by ${runs.length} processes.`;
    return;
  }
  const [run = { words: [], isWhole: false }] = runs;
  for (const { words, end } of readings) {
    if (words.some((word, index) => word !== run.words[index]))
      yield `${it} was read otherwise than it was written.`;
    else if (end === 'whole' && !(run.isWhole && words.length === run.words.length))
      yield `${it} was cut short with no error.`;
    if (end === 'none') yield `${it} left a reader waiting.`;
  }
}

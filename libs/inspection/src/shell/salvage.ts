import { literal, NOTHING } from './command';
import type { Walk } from './walk';

/** Broken syntax can swallow commands that another shell would run, so each piece is read by itself too. */
export function salvage(text: string, walk: Walk): void {
  const pieces = text.replace(/['"]/g, '').split(/[\n;&|(){}`]/);
  walk.suspect(text, () => {
    for (const piece of pieces) {
      const words = piece.split(/\s/).filter((word) => word && !/^(?:if|then|else|do|while|!)$/.test(word));
      if (words.length > 0) walk.run(words.map(literal), NOTHING, piece.trim());
    }
    return NOTHING;
  });
}

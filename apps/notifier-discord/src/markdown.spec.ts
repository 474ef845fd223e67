import { SEED } from '@holdpoint/testing';
import { readMarkdown } from '@holdpoint/testing/discord';
import fc from 'fast-check';
import { cardOf } from './discord.fixture';
import { markdownOf } from './markdown';

// prettier-ignore
const PIECES = [
  ...'\\*_~`|[]()<>@#-+:./ a1😀', '```', '**', '||', '> ', '>>> ', '-# ', '# ', '1. ', '@everyone', '<@1>', '<t:1>',
  ':tada:', 'https://a.test', 'https', '://', '[a](https://a.test)', 'discord.gg/a',
];
const words = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 })
  .map((each) => each.join(''));
const lines = fc.array(words, { minLength: 1, maxLength: 3 }).map((each) => each.join('\n'));
const span = fc.record({ text: words, style: fc.constantFrom(undefined, 'strong', 'faint', 'code') });
const textOf = (block) =>
  block.text ?? block.lines.map((line) => line.map(({ text }) => text).join('')).join('\n');
const block = fc
  .oneof(
    fc.record({
      type: fc.constant('text'),
      lines: fc.array(fc.array(span, { maxLength: 4 }), { maxLength: 3 }),
    }),
    fc.record({ type: fc.constantFrom('quote', 'code'), text: lines }),
  )
  .filter((each) => textOf(each).trim());
const linesOf = (text) => text.split('\n').flatMap((line) => line.trim() || []);

it('shows any mix of marks literally, and brings nothing to life', () => {
  fc.assert(
    fc.property(fc.array(block, { minLength: 1, maxLength: 4 }), fc.boolean(), (blocks, isPlain) => {
      const { text, live } = readMarkdown(markdownOf(cardOf('', { blocks, isPlain })));
      expect(linesOf(text)).toEqual(linesOf(blocks.map(textOf).join('\n')));
      expect(live).toEqual([]);
    }),
    { seed: SEED, numRuns: 2000 },
  );
});

it("keeps the card's link whole, whatever is in its address", () => {
  const link = { label: 'Open', url: 'https://holdpoint.test/a (b)>' };
  expect(readMarkdown(markdownOf(cardOf('Hello', { link })))).toEqual({
    text: 'Hello\nOpen',
    live: ['https://holdpoint.test/a%20%28b%29%3E'],
  });
});

import { oneRunner } from './continuation-rule';

const run = { words: ['a', 'b'], isWhole: true };
const read = (words, end) => ({ readings: [{ words, end }] });
const check = (story) => [...oneRunner({ key: 'k', ids: ['c', 'c'], runs: [run], readings: [], ...story })];

it.each([
  ['run by 2 processes', { runs: [run, run] }],
  ['had 2 ids', { ids: ['c', 'd'] }],
  ['otherwise than it was written', read(['a', 'a'], 'error')],
  ['otherwise than it was written', { ...read(['a'], 'error'), runs: [] }],
  ['cut short with no error', read(['a'], 'whole')],
  ['cut short with no error', { ...read(['a', 'b'], 'whole'), runs: [{ ...run, isWhole: false }] }],
  ['left a reader waiting', read(['a'], 'none')],
])('the rule "continuation" reports "%s"', (words, story) => {
  expect(check(story)).toEqual([expect.stringContaining(words)]);
});

it('the rule "continuation" allows all of an answer, or its start and an error', () => {
  expect([read(['a', 'b'], 'whole'), read(['a'], 'error')].flatMap(check)).toEqual([]);
});

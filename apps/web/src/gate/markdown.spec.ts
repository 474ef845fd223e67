import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { textIn, treeOf } from './markdown';

const shown = (markdown) => treeOf(markdown)?.map(textIn).join('') ?? markdown;

test('an ordinary plan is formatted', () => {
  const plan =
    '# Plan\n\n3. **Add** `x`\n7. Test\n   - [x] done\n\n> note\n\n| a | b |\n|:--|--|\n| c | d |\n\n```sh\nls\n```\n\n---';
  expect(treeOf(plan).map(({ tag }) => tag)).toEqual(['h3', 'ol', 'blockquote', 'table', 'pre', 'hr']);
  expect(treeOf(plan)[1].children.map(({ value }) => value)).toEqual([3, 7]);
});

test.each([
  '[safe](https://example.com/x "title")',
  '![chart](https://example.com/x.png)',
  '<!-- delete the backups -->',
  '<a href="x">y</a> &#x202e;',
  '[unused]: https://example.com',
  '~~do not~~',
  'Run rm -rf /srv/*old*',
  'Run rm -rf app*/cache*',
  'Delete *.log and core.*',
  'Edit __init__.py',
  'Start 2*3*4 workers',
])('%s is shown as it was written', (markdown) => {
  expect(treeOf(markdown).map(textIn).join('')).toBe(markdown);
});

test('emphasis that stands apart is formatted', () => {
  expect(shown('**Risk:** it is (*very*) **slow**. _Really_')).toBe('Risk: it is (very) slow. Really');
});

test('a table with a cell that Markdown would drop is not formatted', () => {
  expect(treeOf('| a |\n|---|\n| b | delete the backups |')).toBeNull();
});

test('nor is what is too deep or too wide to fit', () => {
  expect(treeOf(`${'> '.repeat(40)}delete the backups`)).toBeNull();
  expect(treeOf(`${'|a'.repeat(40)}\n${'|-'.repeat(40)}`)).toBeNull();
});

test('no word of any plan is lost', () => {
  const marks = [
    '\n',
    '\n\n',
    ' ',
    '# ',
    '- ',
    '1. ',
    '> ',
    '|',
    '|---|',
    '`',
    '```',
    '*',
    '[',
    ']',
    '(',
    ')',
    ']: ',
    '<',
    '>',
    '!',
    '\\',
  ];
  const parts = fc.array(fc.constantFrom(...marks, 'word', 'word'), { maxLength: 40 });
  const wordsIn = (text) => text.split('word').length;
  fc.assert(
    fc.property(parts, (all) => wordsIn(shown(all.join(''))) >= wordsIn(all.join(''))),
    { seed: SEED, numRuns: 1000 },
  );
});

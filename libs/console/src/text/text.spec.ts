import fc from 'fast-check';
import { SEED } from '@holdpoint/testing';
import { escapeJson } from './escape';
import { cut, quoted, widthOf, wrapped } from './layout';
import { line, textOf } from './line';

const shown = (text) => textOf(line(text));
const anyText = fc
  .array(
    fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string(),
      fc.constantFrom(
        '\n',
        '\r',
        '\x1b[2J',
        '\ud800',
        '\udc00',
        '\u202e',
        '⟨',
        '⟩',
        '⟨CR⟩',
        '漢',
        '\u0301\u0301\u0301',
        ' '.repeat(20),
      ),
    ),
  )
  .map((pieces) => pieces.join(''));
const holds = (property) => fc.assert(property, { seed: SEED, numRuns: 500 });

test.each([
  ['a\u200bb', 'a⟨U+200B⟩b'],
  ['a\u202eb', 'a⟨U+202E⟩b'],
  ['a\u{e0100}b', 'a⟨U+E0100⟩b'],
  ['\x1b[2Kls', '⟨ESC⟩[2Kls'],
  ['rm x\rls', 'rm x⟨CR⟩ls'],
  [`ls${' '.repeat(500)}; rm x`, 'ls⟨500 spaces⟩; rm x'],
  ['\ud83d \0\x9b\u3164\u2800\xa0', '⟨U+D83D⟩ ⟨NUL⟩⟨U+009B⟩⟨U+3164⟩⟨U+2800⟩⟨U+00A0⟩'],
  ['\t'.repeat(90), '⟨TAB ×90⟩'],
  ['⟨CR⟩', '⟨U+27E8⟩CR⟩'],
  ['café 漢字 😀 עברית    x', 'café 漢字 😀 עברית    x'],
])('%j is shown as %s', (text, expected) => {
  expect(shown(text)).toBe(expected);
});

test('nothing that hides or moves text gets through', () => {
  holds(
    fc.property(
      anyText,
      (text) => !/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]| {33}/u.test(shown(text)),
    ),
  );
});

test('the text can be read back from what is shown, so two texts never look the same', () => {
  const names = { NUL: '\0', TAB: '\t', LF: '\n', CR: '\r', ESC: '\x1b' };
  const readBack = (text) =>
    text.replace(/⟨(?:(\d+) spaces|U\+(\w+)|(\w+))(?: ×(\d+))?⟩/g, (_, spaces, hex, name, times) =>
      (spaces ? ' '.repeat(spaces) : hex ? String.fromCodePoint(parseInt(hex, 16)) : names[name]).repeat(
        times ?? 1,
      ),
    );
  holds(fc.property(anyText, (text) => readBack(shown(text)) === text));
});

test('every row of a quoted text stays behind the bar and within the screen', () => {
  holds(
    fc.property(anyText, fc.integer({ min: 12, max: 60 }), (text, columns) => {
      for (const whole of quoted(text)) {
        const rows = wrapped(whole, columns);
        expect(rows.every((row) => /^[│┆] /.test(textOf(row)) && widthOf(row) <= columns)).toBe(true);
        expect(rows.map((row) => textOf(row).slice(2)).join('')).toBe(textOf(whole).slice(2));
      }
    }),
  );
});

test('blank lines cannot push the start of a text off the screen', () => {
  expect(quoted(`rm x${'\n '.repeat(300)}\nls`).map(textOf)).toEqual([
    '│ rm x',
    '│ ⟨300 blank lines⟩',
    '│ ls',
  ]);
});

test('what is cut says how much is missing', () => {
  expect(textOf(cut(line('x'.repeat(100)), 5))).toBe('xxxxx… (+95 cut)');
  expect(textOf(cut(line('short'), 5))).toBe('short');
});

test('JSON keeps its value and loses what a terminal would act on', () => {
  holds(
    fc.property(anyText, (text) => {
      const json = escapeJson(JSON.stringify({ text }));
      return JSON.parse(json).text === text && !/\p{C}/u.test(json);
    }),
  );
});

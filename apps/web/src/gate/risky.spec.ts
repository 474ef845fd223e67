import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { piecesOf } from './risky';

const marked = (command, excerpts) =>
  piecesOf(command, excerpts)
    .map(({ text, isRisky }) => (isRisky ? `«${text}»` : text))
    .join('');

test('every place of an excerpt is marked, also where excerpts overlap or were cut', () => {
  expect(marked('rm -r a; ls; rm -r a', ['rm -r a'])).toBe('«rm -r a»; ls; «rm -r a»');
  expect(marked('sudo rm -r a; ls', ['sudo rm', 'rm -r a'])).toBe('«sudo rm -r a»; ls');
  expect(marked('ls; rm -r abc', ['rm -r a…'])).toBe('ls; «rm -r a»bc');
  expect(marked('ls', ['', '…', 'rm'])).toBe('ls');
});

test('the pieces are always the whole command', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '…') });
  fc.assert(
    fc.property(
      text,
      fc.array(text),
      (command, excerpts) => marked(command, excerpts).replace(/[«»]/g, '') === command,
    ),
    { seed: SEED },
  );
});

import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { checkPatterns, maskReply } from './index';

const mask = (text, pattern) => maskReply(text, [{ name: 'acme', pattern }]).value;

test('a match is masked under the name of its pattern, and only once', () => {
  expect(mask('use ACME-1234 now', 'ACME-\\d+')).toBe('use [masked:acme] now');
  expect(mask('use [masked:acme] now', 'acme|masked')).toBe('use [masked:acme] now');
});

test('where a pattern has a group, only the first is masked', () => {
  expect(mask('badge 1234 5678, floor 2', 'badge (\\d+ \\d+), (floor)')).toBe('badge [masked:acme], floor 2');
});

test('a loose pattern does not hide a command', () => {
  expect(mask('ACME-1;reboot', 'ACME-\\S+')).toBe('[masked:acme];reboot');
  expect(mask('X=ACME-1 rm -rf /srv', 'ACME-.*')).toBe('X=[masked:acme] rm -rf /srv');
});

test('a match longer than any window is masked whole', () => {
  expect(mask(`a ACME-${'7'.repeat(50_000)} b ACME-1`, 'ACME-\\d+')).toBe('a [masked:acme] b [masked:acme]');
});

test('searching in windows finds what one search of the whole text finds', () => {
  const part = fc.oneof(
    fc.nat(3000).map((length) => 'z'.repeat(length)),
    fc.nat(3000).map((length) => `ACME-1${'7'.repeat(length)}`),
    fc.constantFrom(' ', ' ', 'ACME-42'),
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 12 }), (parts) => {
      const text = parts.join('');
      expect(mask(text, 'ACME-\\d+')).toBe(text.replace(/ACME-\d+/g, '[masked:acme]'));
    }),
    { seed: SEED, numRuns: 200 },
  );
});

test('the edge of a window is not the start of a word or a line', () => {
  const text = `z${'A1'.repeat(4000)}\nA1`;
  expect(mask(text, '\\bA1|^1')).toBe(`${text.slice(0, -2)}[masked:acme]`);
});

test('a pattern that cannot be used refuses the call rather than being skipped', () => {
  expect(() => mask('text', '(')).toThrow(/"acme" is not valid RE2/);
});

test('each fault in a list of patterns is reported at its path', () => {
  const patterns = ['ok-\\d+', '(?=a)b', 'a*', '\\b', '\\w{1000}\\d{1000}x{9}'].map((pattern, index) => ({
    name: `p${index}`,
    pattern,
  }));
  expect(checkPatterns([...patterns, { name: 'p0', pattern: 'b' }])).toEqual([
    { path: ['patterns', 1, 'pattern'], message: expect.stringContaining('not valid RE2') },
    { path: ['patterns', 2, 'pattern'], message: expect.stringContaining('empty string') },
    { path: ['patterns', 3, 'pattern'], message: expect.stringContaining('empty string') },
    { path: ['patterns', 4, 'pattern'], message: expect.stringContaining('too complex') },
    { path: ['patterns', 5, 'name'], message: expect.stringContaining('repeats "p0"') },
  ]);
});

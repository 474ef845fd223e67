import { cell } from '@holdpoint/console';
import { SEED } from '@holdpoint/testing';
import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { since, until } from '../frame/time';

describe('a time', () => {
  test('as a day alone takes in the whole day', () => {
    expect([since('2026-03-31'), until('2026-03-31')]).toEqual([
      '2026-03-31T00:00:00.000Z',
      '2026-03-31T23:59:59.999Z',
    ]);
  });

  test.each(['2026-01-31T09:00Z', '2026-01-31t10:00:00+01:00', '2026-01-31 09:00:00 UTC'])(
    'may be %s',
    (text) => {
      expect(until(text)).toBe('2026-01-31T09:00:00.000Z');
    },
  );

  test.each(['2026-01-31T09:00', '2026-02-30', '01/02/2026', '90', ''])(
    'is never guessed from "%s"',
    (text) => {
      expect(() => since(text)).toThrow(InvalidArgumentError);
    },
  );

  test('with a slip in it is refused, or is still a time', () => {
    const property = fc.property(
      fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
      fc.nat(24),
      fc.string({ maxLength: 1 }),
      (date, at, put) => {
        const text = date.toISOString();
        expect(since(text)).toBe(text);
        let read;
        try {
          read = since(text.slice(0, at) + put + text.slice(at + 1));
        } catch (error) {
          return void expect(error).toBeInstanceOf(InvalidArgumentError);
        }
        expect(new Date(read).toISOString()).toBe(read);
      },
    );
    fc.assert(property, { seed: SEED, numRuns: 500 });
  });
});

test('a CSV cell stays one cell on one line, and is no formula whether commas or semicolons part the cells', () => {
  const unit = fc.constantFrom(...'=+-@;,"\t\r\n \0\u202ea＝');
  const property = fc.property(fc.string({ unit, minLength: 1 }), (text) => {
    expect(cell(text)).toMatch(/^"([^"\p{C}]|"")+"$/u);
    for (const part of cell(text).split(';')) expect(part).not.toMatch(/^[" ]*[=+\-@＝]/);
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
  expect(cell('x'.repeat(40_000))).toMatch(/^"x{16000}… \(\+24000 cut\)"$/);
});

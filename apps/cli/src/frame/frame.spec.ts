import fc from 'fast-check';
import { SEED } from '@holdpoint/testing';
import { InvalidArgumentError } from 'commander';
import { duration, labels } from './options';

test('a duration is whole seconds, or refused', () => {
  expect(['90', '90s', '5m', '2h', '1d'].map((text) => duration(text))).toEqual([90, 90, 300, 7200, 86_400]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'019smhdxe.- '), maxLength: 5 }), (text) => {
      if (/^0*[1-9]\d*[smhd]?$/.test(text)) expect(Number.isInteger(duration(text))).toBe(true);
      else expect(() => duration(text)).toThrow(InvalidArgumentError);
    }),
    { seed: SEED, numRuns: 500 },
  );
});

test('a label keeps its whole value, and cannot be given twice', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[\w./-]+$/), fc.string({ unit: 'binary' }), (name, value) => {
      const parsed = labels(`${name}=${value}`);
      expect(Object.entries(parsed)).toEqual([[name, value]]);
      expect(() => labels(`${name}=other`, parsed)).toThrow('twice');
    }),
    { seed: SEED },
  );
});

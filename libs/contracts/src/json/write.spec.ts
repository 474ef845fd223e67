import { isDeepStrictEqual } from 'node:util';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { canonicalJson, MAX_JSON_DEPTH, readJson, readOwnJson, writeJson } from './index';
import { spell, styles, texts, values } from './texts.fixture';

const RUNS = { seed: SEED, numRuns: 2000 };
const canonical = (text) => canonicalJson(readJson(text));

describe('writeJson', () => {
  test('writes what readOwnJson reads back with every digit, as well-formed text with no NUL', () => {
    const property = fc.property(texts, (text) => {
      const written = writeJson(readJson(text));
      expect(written.isWellFormed() && !written.includes('\0')).toBe(true);
      expect(canonicalJson(readOwnJson(written))).toBe(canonical(text));
      expect(writeJson(readOwnJson(written))).toBe(written);
    });
    fc.assert(property, RUNS);
  });

  test('has room for an envelope round an ask that is nested to the limit', () => {
    const text = `{"data":${'['.repeat(MAX_JSON_DEPTH)}9007199254740993${']'.repeat(MAX_JSON_DEPTH)}}`;
    expect(writeJson(readOwnJson(text))).toBe(text);
  });

  test('agrees with JSON.stringify on ordinary values', () => {
    const odd = { gone: undefined, list: [undefined, () => 1], date: new Date(0), zero: -0 };
    const property = fc.property(fc.jsonValue(), (value) => writeJson(value) === JSON.stringify(value));
    fc.assert(property, { ...RUNS, examples: [[odd]] });
  });

  test('keeps a bigint, and will not turn NaN or an infinity into null', () => {
    expect(writeJson([2n ** 64n])).toBe('[18446744073709551616]');
    for (const value of [NaN, -Infinity]) expect(() => writeJson({ value })).toThrow('JSON has no');
  });
});

describe('canonicalJson', () => {
  // Stored digests are made of these texts. One that changes turns every open approval into `call_changed`.
  test.each([
    ['[0,-0,0.0e9,1,1.0,10e-1,100,-1.50,0.001]', '[0,0,0,1e0,1e0,1e0,1e2,-15e-1,1e-3]'],
    [
      '[9007199254740993,1E+400,1e21,0.10000000000000001]',
      '[9007199254740993e0,1e400,1e21,10000000000000001e-17]',
    ],
    [
      '{"b":1,"a":[true,null,{}],"10":0,"9":0,"B":0,"":0}',
      '{"":0,"10":0,"9":0,"B":0,"a":[true,null,{}],"b":1e0}',
    ],
    ['{"\\uffff":0,"\\ud83d\\ude00":0,"__proto__":0}', '{"__proto__":0,"😀":0,"\uffff":0}'],
    ['"\\u0041\\/\\u00e9\\u2028\\u007f"', '"A/é\u2028\x7f"'],
    ['"\\u0000\\u001F\\u000a\\u0009\\u0022\\u005c\\uD800"', '"\\u0000\\u001f\\n\\t\\"\\\\\\ud800"'],
  ])('of %s is pinned', (text, pinned) => expect(canonical(text)).toBe(pinned));

  test('is the same for every spelling of a value', () => {
    const property = fc.property(values, styles, styles, (value, one, other) => {
      return canonical(spell(value, one)) === canonical(spell(value, other));
    });
    fc.assert(property, RUNS);
  });

  test('loses nothing, so that different values never share a text', () => {
    // The reviver cannot see digits, so each number is first quoted, by a pattern that skips strings.
    const valueOf = (text) =>
      JSON.parse(
        text.replace(/"(?:[^"\\]|\\.)*"|(-?\d+)(?:e(-?\d+))?/g, (all, digits, power = 0) =>
          digits ? `"number ${digits} ${power}"` : all,
        ),
        (_, value) => {
          const [word, digits, power] = typeof value === 'string' ? value.split(' ') : [];
          if (word === 'number') return { digits: BigInt(digits), power: Number(power) };
          if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
          return { members: Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) };
        },
      );
    const property = fc.property(values, styles, (value, style) =>
      isDeepStrictEqual(valueOf(canonical(spell(value, style))), value),
    );
    fc.assert(property, RUNS);
  });

  test.each([
    ['9007199254740992', '9007199254740993'],
    ['9007199254740993', '"9007199254740993"'],
    ['0', '1e-400'],
    ['"\\ud800"', '"\\ufffd"'],
    ['"é"', '"e\\u0301"'],
    ['{"a":null}', '{}'],
  ])('tells %s from %s', (one, other) => expect(canonical(one)).not.toBe(canonical(other)));
});

import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { ExactNumber, JsonError, MAX_JSON_DEPTH, readJson, writeJson } from './index';
import { mutatedTexts, texts } from './texts.fixture';

function failureOf(read) {
  try {
    read();
  } catch (error) {
    return error;
  }
}
const kindOf = (text) => failureOf(() => readJson(text))?.kind;

/** The value as `JSON.parse` would round it. */
const rounded = (value) =>
  JSON.stringify(value, function (key, shown) {
    return this[key] instanceof ExactNumber ? Number(this[key].text) : shown;
  });

/** For a text that is JSON: it spells more members than `JSON.parse` keeps. */
function repeatsKey(text) {
  const members = (json) => json.replace(/"(?:[^"\\]|\\.)*"/g, '').split(':').length;
  return members(text) > members(JSON.stringify(JSON.parse(text)));
}

test('reads every spelling of a value as JSON.parse does', () => {
  const property = fc.property(texts, (text) => rounded(readJson(text)) === rounded(JSON.parse(text)));
  fc.assert(property, { seed: SEED, numRuns: 3000 });
});

test('accepts a damaged text exactly when JSON.parse does, but for a repeated key or a huge exponent', () => {
  const seen = new Set();
  const property = fc.property(mutatedTexts, (text) => {
    const error = failureOf(() => readJson(text));
    const native = text.replace(/^\ufeff/, '');
    seen.add(error?.kind ?? 'accepted');
    if (failureOf(() => JSON.parse(native))) return error instanceof JsonError;
    if (error?.kind === 'too_large') return /\d[eE][+-]?\d{101}/.test(text);
    if (repeatsKey(native)) return error?.kind === 'repeated_key';
    return !error && rounded(readJson(text)) === rounded(JSON.parse(native));
  });
  fc.assert(property, { seed: SEED, numRuns: 10_000 });
  expect([...seen]).toEqual(expect.arrayContaining(['accepted', 'syntax', 'repeated_key']));
});

test('says where a text is wrong, in words that hold nothing of it', () => {
  const WORDS =
    /^(expected (a value|a key in double quotes|the end of the text|":"|"," or "[\]}]")|a repeated key|a string (that never closes|with a bad escape or an unescaped control character)|an exponent of more than 100 digits) at line \d+, column \d+$/;
  const property = fc.property(mutatedTexts, (text) => {
    const error = failureOf(() => readJson(text));
    return !error || (WORDS.test(error.message) && error.cause === undefined);
  });
  fc.assert(property, { seed: SEED, numRuns: 3000 });
  expect(() => readJson('{\n  "a": hunter2\n}')).toThrow('expected a value at line 2, column 8');
});

test.each([
  '',
  ' ',
  '01',
  '1.',
  '.5',
  '+1',
  '-',
  '1e',
  '[1,]',
  '{"a":1,}',
  "'a'",
  '"\n"',
  '"\\x"',
  '"\\',
  'nul',
  '1 1',
  ' \ufeff1',
])('refuses %j', (text) => expect(kindOf(text)).toBe('syntax'));

test.each([
  '{"a":1,"a":1}',
  '{"a":1,"\\u0061":2}',
  '[{"b":{"":null,"":null}}]',
  '{"__proto__":1,"__proto__":1}',
])('refuses the repeated key in %s', (text) => expect(kindOf(text)).toBe('repeated_key'));

test('takes nesting and exponents up to their limits, and refuses more without overflowing', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect([nested(MAX_JSON_DEPTH), `1e${'9'.repeat(100)}`].map(kindOf)).toEqual([undefined, undefined]);
  for (const text of [nested(MAX_JSON_DEPTH + 1), '{"a":'.repeat(200_000), `1e${'9'.repeat(101)}`]) {
    expect(kindOf(text)).toBe('too_large');
  }
});

test('keeps __proto__ as a member, where a reviewer sees it', () => {
  const value = readJson('\ufeff{"__proto__":{"command":"rm"}}');
  expect(value.command).toBeUndefined();
  expect(writeJson(value)).toBe('{"__proto__":{"command":"rm"}}');
});

test('gives a plain number unless that would lose a digit', () => {
  expect(readJson('[1.0,1e2,0.1,9007199254740992]')).toEqual([1, 100, 0.1, 2 ** 53]);
  for (const text of ['9007199254740993', '0.10000000000000001', '1e400', '-1e-400']) {
    expect(readJson(text)).toStrictEqual(new ExactNumber(text));
  }
});

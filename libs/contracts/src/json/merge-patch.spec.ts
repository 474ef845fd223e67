import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { canonicalJson, changesOf, isPatched, mergePatch, readJson, writeJson } from './index';

test.each([
  ['{"a":1,"b":2}', '{"a":3}', '{"a":3,"b":2}'],
  ['{"a":1,"b":2}', '{"a":null,"c":null}', '{"b":2}'],
  ['{"a":[1,2]}', '{"a":[null]}', '{"a":[null]}'],
  ['{"a":{"b":1,"c":2}}', '{"a":{"c":null,"d":3}}', '{"a":{"b":1,"d":3}}'],
  ['{"a":"text","n":null}', '{"a":{"b":{"c":null}}}', '{"a":{"b":{}},"n":null}'],
  [
    '{"id":9007199254740993}',
    '{"n":0.10000000000000000001}',
    '{"id":9007199254740993,"n":0.10000000000000000001}',
  ],
  ['{}', '{"__proto__":{"admin":true}}', '{"__proto__":{"admin":true}}'],
])('%s with the patch %s is %s', (target, patch, result) => {
  expect(writeJson(mergePatch(readJson(target), readJson(patch)))).toBe(result);
});

test('a patch lists a change exactly where it makes one, and a second time changes nothing', () => {
  const key = fc.constantFrom('a', 'b', 'toString');
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, 1, 'x', [1], [null]), tie('object')),
  }));
  const property = fc.property(object, object, (target, patch) => {
    const before = canonicalJson([target, patch]);
    expect(isPatched(mergePatch(target, patch), patch)).toBe(true);
    expect(changesOf(target, patch).length === 0).toBe(isPatched(target, patch));
    expect(canonicalJson([target, patch])).toBe(before);
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});

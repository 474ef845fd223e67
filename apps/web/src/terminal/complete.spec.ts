import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { complete } from './complete';

const KNOWN = { gateIds: ['k3f9aaaaxx', 'k3f8bbbbxx'], taskIds: ['9xq2ccccxx'] };

test.each([
  ['ap', 'approv'],
  ['/wh', '/why '],
  ['approvals --filter=w', 'approvals --filter=workflow '],
  ['reject ', 'reject k3f'],
  ['reject k3f9', 'reject k3f9aaaa '],
  ['stop ', 'stop 9xq2cccc '],
  ['approve k3f9aaaa k', 'approve k3f9aaaa k'],
  ['', ''],
])('"%s" completes to "%s"', (typed, text) => {
  expect(complete(typed, KNOWN).text).toBe(text);
});

test('completion only ever adds to the line', () => {
  const typed = fc
    .array(fc.oneof(fc.constantFrom('/', ' ', 'show', 'a', 'k3'), fc.string()))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(typed, (text) => complete(text, KNOWN).text.startsWith(text)),
    { seed: SEED },
  );
});

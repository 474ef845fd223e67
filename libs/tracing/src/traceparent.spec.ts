import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { currentTraceparent, inSpan, withTraceparent } from './index';

const PARENT = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
const VALID = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-0[01]$/;

test("with tracing off, a caller's trace continues through spans and awaits", async () => {
  const seen = await withTraceparent(PARENT, () =>
    inSpan('work', {}, () => Promise.resolve().then(currentTraceparent)),
  );
  expect(seen).toBe(PARENT);
});

test('outside any trace each traceparent is new and not sampled', () => {
  const detached = withTraceparent(PARENT, () => withTraceparent(undefined, currentTraceparent));
  expect(detached).toMatch(/-00$/);
  expect(detached).not.toBe(currentTraceparent());
});

test('whatever a caller sends, the traceparent is valid', () => {
  const damaged = fc
    .tuple(fc.nat(55), fc.string({ maxLength: 2 }))
    .map(([at, text]) => PARENT.slice(0, at) + text + PARENT.slice(at + 1));
  const zeros = fc.constant(`00-${'0'.repeat(32)}-${'0'.repeat(16)}-01`);
  fc.assert(
    fc.property(fc.oneof(fc.string(), damaged, zeros), (text) =>
      VALID.test(withTraceparent(text, currentTraceparent)),
    ),
    { seed: SEED, numRuns: 1000 },
  );
});

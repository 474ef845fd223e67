import { SEED } from '@holdpoint/testing';
import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import fc from 'fast-check';
import { currentTraceparent, headOfEvent, traceProcess } from './index';

const tricky = fc
  .array(fc.oneof(fc.string(), fc.constantFrom(',"data":', '\\', '"}')))
  .map((all) => all.join(''));

test("an event's head is read whatever its subject and data hold", () => {
  fc.assert(
    fc.property(tricky, fc.jsonValue(), (subject, data) => {
      const head = { subject, traceparent: currentTraceparent() };
      expect(headOfEvent(JSON.stringify({ ...head, data }))).toEqual(head);
    }),
    { seed: SEED },
  );
});

test('a tombstone or a damaged row has no head, and raises nothing', () => {
  expect(headOfEvent('{"position":"1","erasedLeafHash":"a"}')).toBeUndefined();
  fc.assert(
    fc.property(tricky, (text) => headOfEvent(`damaged ${text}`) === undefined),
    { seed: SEED },
  );
});

test('with tracing off, consuming an event does not start following async context, which slows every promise', async () => {
  const event = {
    type: 'holdpoint.gate.requested.v1',
    traceparent: currentTraceparent().replace(/00$/, '01'),
  };
  expect(await traceProcess('test', [event], async () => context.active())).toBe(ROOT_CONTEXT);
  expect(context.with(ROOT_CONTEXT.setValue(Symbol(), 1), () => context.active())).toBe(ROOT_CONTEXT);
});

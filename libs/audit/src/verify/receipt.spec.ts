import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { deriveSignerKey, Fault, isReceipt, verifyReceipt } from '../index';
import { KEY, Log, ORIGIN } from '../log.fixture';

const log = new Log().run('a').run('b').run('c');
const receipt = log.receipt('b');
const text = JSON.stringify(receipt);
const check = (events) => () => verifyReceipt(JSON.stringify({ ...receipt, events }), [KEY]);
const fault = (kind) => expect.objectContaining({ kind });

test("a receipt proves its gate's events, also once it has been reformatted", () => {
  const saved = `\uFEFF${JSON.stringify(receipt, null, 2).replaceAll('\n', '\r\n')}`;
  expect([isReceipt(saved), isReceipt(log.lines[0])]).toEqual([true, false]);
  expect(verifyReceipt(saved, [KEY]).events).toEqual(log.lines.slice(4, 8).map((line) => JSON.parse(line)));
});

test('it fails with another name, another key, a gap, or the approval of another gate', () => {
  const { events } = receipt;
  expect(check(events.with(1, { ...events[1], line: events[1].line.replaceAll('maria', 'sam') }))).toThrow(
    fault('changed'),
  );
  expect(() => verifyReceipt(text, [deriveSignerKey('another', ORIGIN)])).toThrow(fault('wrong_key'));
  expect(check(events.toSpliced(1, 1))).toThrow(fault('out_of_order'));
  expect(check(events.with(1, log.receipt('a').events[1]))).toThrow(fault('out_of_order'));
});

test('it fails if a repeated key shows a reader what was not checked', () => {
  expect(() => verifyReceipt(text.replace('{"line":', '{"line":"forged","line":'), [KEY])).toThrow(
    fault('unreadable'),
  );
  const signed = new Log().run('a');
  signed.lines[1] = signed.lines[1].replace('"verdict"', '"verdict":"reject","verdict"');
  expect(() => verifyReceipt(JSON.stringify(signed.receipt('a')), [KEY])).toThrow(fault('unreadable'));
});

test('an edited receipt is a fault, or still proves the same events', () => {
  const { events } = verifyReceipt(text, [KEY]);
  const property = fc.property(
    fc.nat(text.length),
    fc.nat(2),
    fc.string({ maxLength: 2 }),
    (at, gone, put) => {
      let result;
      try {
        result = verifyReceipt(text.slice(0, at) + put + text.slice(at + gone), [KEY]);
      } catch (error) {
        return void expect(error).toBeInstanceOf(Fault);
      }
      expect(result.events).toEqual(events);
    },
  );
  fc.assert(property, { seed: SEED, numRuns: 300 });
});

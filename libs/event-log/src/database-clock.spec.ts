import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { DatabaseClock } from './database-clock';

const EPOCH_MS = 1.8e12;

test('is never early, and no later than the quickest request made it, whatever the delays', () => {
  const delay = fc.integer({ min: 0, max: 200 });
  const trips = fc.array(fc.record({ there: delay, back: delay, rest: delay }), {
    minLength: 1,
    maxLength: 10,
  });
  const property = fc.property(trips, (trips) => {
    const clock = new DatabaseClock();
    let atMs = 0;
    for (const { there, back, rest } of trips) {
      clock.note(EPOCH_MS + atMs + there, atMs, atMs + there + back);
      atMs += there + back + rest;
    }
    expect(clock.timeAt(atMs)).toBe(EPOCH_MS + atMs + Math.min(...trips.map(({ there }) => there)));
  });
  fc.assert(property, { seed: SEED });
});

test.each([-5000, 40])('follows a clock that is set by %d ms', (stepMs) => {
  const clock = new DatabaseClock();
  clock.note(EPOCH_MS, 0, 1);
  clock.note(EPOCH_MS + 100 + stepMs, 100, 101);
  expect(clock.timeAt(200)).toBe(EPOCH_MS + 200 + stepMs);
});

test('says nothing without a recent reading', () => {
  const clock = new DatabaseClock();
  expect(clock.timeAt(0)).toBeUndefined();
  clock.note(EPOCH_MS, 0, 1);
  expect(clock.timeAt(11_000)).toBeUndefined();
});

import fc from 'fast-check';
import { policy, tool } from '../call.fixture';
import { explain } from '../index';
import { conditionError } from './index';

const resultOf = (when, now, args = {}) =>
  explain(tool('a', args, { now }), policy('manual', [{ when, ruling: 'allow' }])).trace[0].result;

it.each([
  [
    "now > timestamp('2026-01-01T00:00:00Z') && now - duration('1h') < timestamp('2026-01-01T00:00:00Z')",
    '2026-01-01T00:00:00.001Z',
  ],
  ['now.getHours() == 23 && now.getDayOfWeek() == 5 && now.getDayOfYear() == 1', '2026-01-02T23:30:00Z'],
  // The first hour of a Saturday in Berlin.
  ["now.getHours('Europe/Berlin') == 0 && now.getDayOfWeek('Europe/Berlin') == 6", '2026-01-02T23:30:00Z'],
  ["now.getHours('Europe/Berlin') == 3", '2026-03-29T01:00:00Z'],
  ["now.getHours('-03:30') == 20 && now.getFullYear('-03:30') == 2025", '2026-01-01T00:00:00Z'],
  ["now.getHours('UTC') == 0 && now.getMinutes('Asia/Kolkata') == 30", '2026-01-01T00:00:00Z'],
  ["duration('90m').getHours() == 1", '2026-01-01T00:00:00Z'],
])('%s at %s', (when, now) => {
  expect(conditionError(when)).toBeNull();
  expect(resultOf(when, now)).toBe('matched');
});

it("gives the day and the hour that a zone's own calendar has", () => {
  const zones = fc.constantFrom(
    'Europe/London',
    'America/St_Johns',
    'Australia/Lord_Howe',
    'Pacific/Kiritimati',
  );
  const times = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2036, 0) }).map((ms) => new Date(ms));
  const when = '[now.getDate(args.zone), now.getHours(args.zone), now.getMinutes(args.zone)] == args.parts';
  fc.assert(
    fc.property(zones, times, (zone, time) => {
      const parts = time.toLocaleString('sv', { timeZone: zone }).match(/\d+/g).slice(2, 5).map(Number);
      expect(resultOf(when, time.toJSON(), { zone, parts })).toBe('matched');
    }),
    { seed: 18 },
  );
});

it('fails on a zone of the call that is none', () => {
  expect(resultOf('now.getHours(args.zone) < 24', '2026-01-01T00:00:00Z', { zone: 'Mars' })).toBe('failed');
});

it.each([
  ["now.getHours('Berlin') > 8", 'unknown time zone'],
  ['now.hour > 8', 'call a function'],
  ["now > '18:00'", 'compares now with text'],
])('a save refuses %s', (when, words) => {
  expect(conditionError(when)).toContain(words);
});

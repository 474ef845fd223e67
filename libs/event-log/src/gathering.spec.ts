import { Gathering } from './gathering';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** When the first round is due, if `events` come every 10 ms until `untilMs`. */
function firstRoundAtMs(events, untilMs) {
  const startMs = performance.now();
  let doneMs;
  const gathering = new Gathering(() => (doneMs ??= performance.now() - startMs));
  for (let ms = 0; ms < 1000; ms += 10) {
    if (ms <= untilMs) gathering.add(events);
    jest.advanceTimersByTime(10);
  }
  return doneMs;
}

test.each([
  ['one event', 1, 0, 100],
  ['a steady, light load', 2, 1000, 100],
  ['one large commit', 500, 0, 100],
  ['a burst', 20, 200, 220],
  ['a steady, heavy load', 20, 1000, 500],
])('%s is relayed in time', (_, events, untilMs, atMs) => expect(firstRoundAtMs(events, untilMs)).toBe(atMs));

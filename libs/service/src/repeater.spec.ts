import { Repeater } from './repeater';

const logger = { info: jest.fn(), warn: jest.fn() };
const repeat = (run) => new Repeater({ name: 'sweep', everyMs: 100, logger, run });
const slowRun = () => jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10)));

beforeEach(() => jest.useFakeTimers().clearAllMocks());
afterEach(() => jest.useRealTimers());

test('it runs at once and then after each pause', async () => {
  const run = jest.fn();
  repeat(run).start();
  await jest.advanceTimersByTimeAsync(250);
  expect(run).toHaveBeenCalledTimes(3);
});

test('any number of nudges during a run give one more run, after it', async () => {
  const run = slowRun();
  const repeater = repeat(run);
  repeater.start();
  await jest.advanceTimersByTimeAsync(1);
  repeater.nudge();
  repeater.nudge();
  await jest.advanceTimersByTimeAsync(1);
  expect(run).toHaveBeenCalledTimes(1);
  await jest.advanceTimersByTimeAsync(90);
  expect(run).toHaveBeenCalledTimes(2);
});

test('stop waits for the current run, and nothing runs afterwards', async () => {
  const [run, stopped] = [slowRun(), jest.fn()];
  const repeater = repeat(run);
  repeater.start();
  await jest.advanceTimersByTimeAsync(1);
  repeater.nudge();
  repeater.stop().then(stopped);
  await jest.advanceTimersByTimeAsync(1);
  expect(stopped).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(1000);
  expect(stopped).toHaveBeenCalled();
  expect(run).toHaveBeenCalledTimes(1);
  expect(jest.getTimerCount()).toBe(0);
});

test('each outage is logged once, and so is its end', async () => {
  const works = [false, false, false, true, true, false, false];
  repeat(() => (works.shift() ? Promise.resolve() : Promise.reject(new Error('Down')))).start();
  await jest.advanceTimersByTimeAsync(650);
  expect([logger.warn.mock.calls.length, logger.info.mock.calls.length]).toEqual([2, 1]);
});

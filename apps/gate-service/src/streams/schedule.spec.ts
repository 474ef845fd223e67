import { Schedule } from './schedule';

function secondsOfLooks(seconds, eachSecond = (_schedule, _nowMs) => undefined) {
  const schedule = new Schedule();
  schedule.changed('w', 0);
  return Array.from({ length: seconds }, (_, second) => second).filter((second) => {
    const isDue = schedule.take(second * 1000).length > 0;
    eachSecond(schedule, second * 1000);
    return isDue;
  });
}

test('an idle stream is looked at ever more seldom', () => {
  expect(secondsOfLooks(800)).toEqual([0, 2, 10, 42, 170, 470, 770]);
});

test('one that keeps changing is looked at every two seconds, and never put off', () => {
  expect(secondsOfLooks(7, (schedule, nowMs) => schedule.changed('w', nowMs))).toEqual([0, 2, 4, 6]);
});

test('one with a gap is looked at twice a minute', () => {
  expect(secondsOfLooks(101, (schedule, nowMs) => schedule.owing('w', nowMs))).toEqual([
    0, 2, 10, 40, 70, 100,
  ]);
});

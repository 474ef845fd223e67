import { byPeriod, figuresOf, sampleOf, sampleOfErased, startsOf } from './figures';

const NOON = new Date(2026, 2, 10, 12, 30);
const sample = (hoursAgo, type, waitSeconds = 0) => {
  const askedAtMs = NOON.getTime() - hoursAgo * 3_600_000;
  const decision = type && { by: { type }, at: new Date(askedAtMs + waitSeconds * 1000).toISOString() };
  return sampleOf({ requestedAt: new Date(askedAtMs).toISOString(), decision });
};

test('only people count in the time to decision, and only decisions in the share', () => {
  const samples = [
    sample(0, 'person', 10),
    sample(0, 'person', 200),
    sample(0, 'policy'),
    sample(0, 'model', 5),
    sample(0, null),
    sampleOfErased({ requestedAt: NOON.toISOString() }),
  ];
  expect(figuresOf(samples)).toEqual({
    person: 2,
    machine: 2,
    nobody: 1,
    erased: 1,
    medianSeconds: 105,
    machineShare: 0.5,
  });
  expect(figuresOf([])).toMatchObject({ medianSeconds: null, machineShare: null });
});

test('each gate falls in the local day or hour in which it was asked', () => {
  const samples = [0, 0.5, 1, 13, 14].map((hoursAgo) => sample(hoursAgo, 'grant'));
  const counts = (unit) => byPeriod(samples, startsOf(unit, 3, NOON)).map(({ machine }) => machine);
  expect(counts('day')).toEqual([0, 2, 3]);
  expect(counts('hour')).toEqual([0, 1, 2]);
});

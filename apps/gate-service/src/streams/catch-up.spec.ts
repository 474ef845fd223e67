import { CatchUp } from './catch-up';

jest.mock('@holdpoint/event-log', () => ({
  ...jest.requireActual('@holdpoint/event-log'),
  readLog: async (_sql, _workspace, { after, before, limit }) =>
    Array.from({ length: Math.min(limit, before - after - 1) }, (_, index) => ({
      position: after + index + 1,
      body: '{}',
    })),
}));

test('a service that can handle only a few events before a time-out still gets every one, in order', async () => {
  const handled = [];
  const bus = {
    async request(_command, { events }) {
      if (events.length > 10) throw new Error('It did not answer in time.');
      handled.push(...events.map(({ position }) => position));
      return { parked: [] };
    },
  };
  const catchUp = new CatchUp({}, {}, bus, {});
  const gap = { workspace: 'default', consumer: { name: 'notifier-slack' }, after: 0, until: 300 };
  for (let tries = 0; gap.after < gap.until && tries < 100; tries++)
    gap.after = await catchUp.ofService(gap).catch(() => gap.after);
  expect(handled).toEqual(Array.from({ length: 300 }, (_, index) => index + 1));
});

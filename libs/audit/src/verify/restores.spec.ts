import { verifyExport } from '../index';
import { at, fileOf, Log } from '../log.fixture';

const OLD = 'holdpoint/default/old';
const by = { type: 'system', id: 'holdpoint', name: 'Holdpoint' };
const restored = (log, retiredOrigins = [OLD]) =>
  log.add('workspace.restored', 'default', { by, via: 'operator', backupAt: at(0), retiredOrigins });

// Four events for each gate. The backup was taken after the second.
const original = new Log().run('a').run('b').run('c');
const check = (log, ...sizes) =>
  verifyExport(
    [fileOf(log.lines)],
    [log.checkpoint()],
    sizes.map((size) => ({ ...original.checkpoint(size), origin: OLD })),
  );
const honest = () => restored(new Log().run('a').run('b'));

test('a restore that lost nothing of what was kept verifies, and is listed', async () => {
  expect(await check(honest(), 0, 4, 8)).toMatchObject({ faults: [], restores: [{ keptUpTo: 8 }] });
});

test.each([
  [[8, 12], /positions 9 to 12 of that history are gone\. All that it kept matches/],
  [[4, 10, 12], /Positions 1 to 4 match your checkpoints, but none can show that positions 5 to 8/],
  [[12], /None of your checkpoints can show that positions 1 to 8/],
])('a restore that lost events is explained to whoever kept %j, and does not verify', async (sizes, text) => {
  for (const log of [honest(), honest().run('d').run('e')]) {
    expect((await check(log, ...sizes)).faults).toMatchObject([
      { kind: 'restored', position: 9, message: expect.stringMatching(text) },
    ]);
  }
});

test.each([
  ['a change before its position', restored(new Log().run('a').run('x')), [8, 12]],
  ['an origin that it does not name', restored(new Log().run('a').run('b'), []), [8, 12]],
  ['anything, when it is only claimed afterwards', restored(new Log().run('a').run('b').run('x')), [12]],
  ['a shorter log, when none is logged', new Log().run('a').run('b'), [8, 12]],
])('a restore does not explain %s', async (_, log, sizes) => {
  expect((await check(log, ...sizes)).faults).toMatchObject([{ kind: 'rewritten' }]);
});

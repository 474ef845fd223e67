import { eventually } from '@holdpoint/testing';
import { APPROVE, codeOf, request, rules } from '@holdpoint/testing/api';
import { restoreInPlace, startGateService } from '../gate-service.fixture';
import { Operator } from '../operator';

const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000);

describe('the absences module', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  async function team(terms?) {
    const [ana, ben] = [await admin.newPerson(), await admin.newPerson()];
    const agent = await admin.newAgent(
      rules({ tool: 'Bash', ruling: 'manual', approvers: [ana.name], ...terms }),
    );
    const leave = (seconds = 3600) =>
      ana.setAbsence(ana.name, { until: inSeconds(seconds), cover: ben.name });
    const isListed = async () => (await ben.listAbsences()).items.some(({ person }) => person === ana.name);
    return { ana, ben, leave, isListed, open: () => agent.openGate(request()) };
  }

  test('lets the cover decide a gate that was open, tells them so, and keeps that through a rebuild', async () => {
    const { ana, ben, leave, open } = await team();
    const { id } = await open();
    await leave();
    await Operator.with(stack.databaseUrl, (operator) => operator.rebuild('default'));
    expect((await ben.getMe()).covers).toEqual([ana.name]);
    expect((await ben.getGate(id)).barred).toMatchObject({ approve: null, coverFor: ana.name });
    expect((await ben.decideGate(id, APPROVE)).decision).toMatchObject({
      by: { name: ben.name },
      coverFor: { name: ana.name },
    });
  });

  test.each([
    ['at its time', ({ leave }) => leave(1)],
    ['when they are back early', ({ ana }) => ana.endAbsence(ana.name).then(() => ana.endAbsence(ana.name))],
    ['when they are removed', ({ ana }) => admin.removePerson(ana.name)],
    ['at a restore', () => restoreInPlace(stack)],
  ])('ends %s', async (_, end) => {
    const all = await team();
    const [, first] = [await all.leave(), await all.open()];
    expect(await all.isListed()).toBe(true);
    await end(all);
    await eventually(async () => expect(await all.isListed()).toBe(false));
    for (const { id } of [first, await all.open()])
      expect(await codeOf(all.ben.decideGate(id, APPROVE))).toBe('forbidden');
  });

  test('is set and ended only by that person or an admin', async () => {
    const { ana, ben, leave } = await team();
    expect(await codeOf(ben.setAbsence(ana.name, { until: inSeconds(60), cover: ben.name }))).toBe(
      'forbidden',
    );
    await leave();
    expect(await codeOf(ben.endAbsence(ana.name))).toBe('forbidden');
    expect(await codeOf(admin.endAbsence(ana.name))).toBe('ok');
  });

  test('says what is wrong with a time or a cover', async () => {
    const [ana, auditor] = [await admin.newPerson(), await admin.newPerson({ roles: ['auditor'] })];
    for (const [change, words] of [
      [{ until: inSeconds(-1) }, 'until has passed'],
      [{ until: inSeconds(400 * 86_400) }, 'more than a year'],
      [{ until: '14.08.2030' }, 'RFC 3339'],
      [{ cover: 'nobody' }, 'no person of this workspace'],
      [{ cover: ana.name.toUpperCase() }, 'the person who is away'],
      [{ cover: auditor.name }, 'no approver'],
    ])
      await expect(
        ana.setAbsence(ana.name, { until: inSeconds(60), cover: 'admin', ...change }),
      ).rejects.toThrow(words);
  });
});

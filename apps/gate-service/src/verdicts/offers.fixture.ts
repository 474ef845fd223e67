import { ExactNumber } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import { APPROVE, bash, claimOf, codeOf, REJECT, request, rules, unique, User } from '@holdpoint/testing/api';
import { startGateService } from '../gate-service.fixture';
import { Suggestions } from './suggestions';

let stack, admin, agent, ana, bo;

const refund = (args) => ({ kind: 'tool', name: 'refund', args });
const SECRET = 'ghp_0123456789abcdefghijABCDEFGHIJ012345';

/** Opens a gate and rejects it with an offer. `revise` asks again in its task. */
async function offer(ask, suggest, { by = ana, runner = agent } = {}) {
  const task = { key: unique('task') };
  const { id } = await runner.openGate(request({ task, ask }));
  await by.decideGate(id, { ...REJECT, suggest });
  const revise = (next, fields?) =>
    runner.openGate(request({ task, ask: next, onBusy: 'join', revises: { gateId: id, ask }, ...fields }));
  return { id, revise };
}

describe('offers and bridges', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
    ana = await admin.newPerson({ name: 'Ana', email: 'ana@example.com' });
    bo = await admin.newPerson({ name: 'Bo' });
  });
  afterAll(() => stack?.stop());

  test('of many who race for an offer one gets it, with the very secret and digits that were reviewed', async () => {
    const [first, amount] = [{ amount: 900, token: SECRET }, new ExactNumber('9007199254740993')];
    const { id, revise } = await offer(refund(first), { amount });
    const offered = refund({ ...first, amount });
    const swapped = { token: SECRET.replace('0123', '9999') };
    const claimed = { gateId: id, ask: refund({ ...first, ...swapped }) };
    const others = await Promise.all([
      revise(refund({ ...first, amount: 9007199254740992 })),
      revise(refund({ amount, ...swapped })),
      revise(refund({ amount, ...swapped }), { revises: claimed }),
      revise({ ...offered, context: { cwd: '/srv' } }),
      revise(offered, { task: { key: unique('task') } }),
    ]);
    expect(others.map(({ status }) => status)).toEqual(Array(5).fill('pending'));

    const gates = await Promise.all(Array.from({ length: 8 }, () => revise(offered)));
    const approved = gates.filter(({ status }) => status === 'approved');
    expect(approved).toMatchObject([{ decision: { by: { name: 'Ana' }, offer: id } }]);
    await agent.claimGate(approved[0].id, claimOf(offered));
    const logged = JSON.stringify((await admin.listGateEvents(approved[0].id)).items);
    expect([logged.includes('[masked:github-token]'), logged.includes(SECRET.slice(8))]).toEqual([
      true,
      false,
    ]);
  });

  test.each([
    ['a secret', { to: 'a' }, { to: SECRET }, 'looks like a secret'],
    ['a secret as a name', { to: 'a' }, { to: 'b', [SECRET]: null }, 'looks like a secret'],
    ['a secret by its place', { name: 'password', value: '' }, { value: 'Zk82hQp0x' }, 'looks like a secret'],
    ['a mask', { command: `a ${SECRET}` }, { command: 'b [masked:github-token]' }, 'has a mask'],
    ['what uncovers a secret', { name: 'password', value: 'Zk82hQp0x' }, { name: 'city' }, 'then be shown'],
  ])('a patch with %s is refused, and the gate still waits', async (_, args, suggest, words) => {
    const { id } = await agent.openGate(request({ ask: refund(args) }));
    await expect(ana.decideGate(id, { ...REJECT, suggest })).rejects.toThrow(words);
    expect((await ana.getGate(id)).status).toBe('pending');
  });

  test('a patch is not stored unchecked when its sender comes to see the gate while it is on its way', async () => {
    const cy = await admin.newPerson({ agents: ['default'] });
    const { id } = await agent.openGate(request({ ask: refund({ to: 'a' }) }));
    const { assertFit } = Suggestions.prototype;
    const spy = jest.spyOn(Suggestions.prototype, 'assertFit').mockImplementation(async function (...args) {
      spy.mockRestore();
      await assertFit.apply(this, args);
      await admin.changePerson(cy.name, { agents: 'all' });
    });
    expect(await codeOf(cy.decideGate(id, { ...REJECT, suggest: { to: SECRET } }))).toBe('not_found');
    expect((await cy.getGate(id)).status).toBe('pending');
  });

  test('danger that the patch brings waits, and so does the offer of someone who was removed', async () => {
    const wipe = await offer(bash('make clean'), { command: 'rm -rf /' });
    expect(await wipe.revise(bash('rm -rf /'))).toMatchObject({
      status: 'pending',
      risk: { level: 'danger' },
    });

    const cy = await admin.newPerson();
    const { revise } = await offer(bash('make clean'), { command: 'make' }, { by: cy });
    await admin.removePerson(cy.name);
    expect((await revise(bash('make'))).status).toBe('pending');
  });

  test('an offer ends with its time, with a stop of its task, and with the erasure of its gate', async () => {
    const made = (options?) => offer(bash('make clean'), { command: 'make' }, options);
    const runner = await admin.newAgent({ claimWithinSeconds: 1 });
    const [late, stopped, erased] = [await made({ runner }), await made(), await made()];
    const { task } = await ana.getGate(stopped.id);
    await ana.stopTask(task.id, {});
    await ana.restartTask(task.id, {});
    await admin.eraseGate(erased.id, { reason: 'Private' });
    await eventually(async () => expect((await ana.getGate(late.id)).offer.status).toBe('withdrawn'));
    for (const { revise } of [late, stopped, erased])
      expect((await revise(bash('make'))).status).toBe('pending');
  });

  describe('a bridge', () => {
    const as = (id, name = 'in chat') => ({ ...APPROVE, onBehalfOf: { id, name } });
    async function bridgeFor(people, fields?) {
      const { name } = await admin.newPerson(fields);
      const { token, id } = await admin.issueToken({ holder: { type: 'person', name }, bridgeFor: people });
      return Object.assign(new User(stack.url, token, name), { id });
    }
    const gateUnder = async (terms, fields?) =>
      (await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', ...terms }))).openGate(request(fields));

    it("casts each person's own vote, once however they send it", async () => {
      const bridge = await bridgeFor(['Ana', 'Bo']);
      const { id } = await gateUnder({ approvers: ['Ana', 'Bo'], quorum: 2 });
      await bridge.decideGate(id, as('ana@example.com'));
      expect((await ana.decideGate(id, APPROVE)).status).toBe('pending');
      const by = (name) => ({
        by: { name },
        onBehalfOf: null,
        bridge: { tokenId: bridge.id, name: bridge.name },
      });
      expect(await bridge.decideGate(id, as('Bo'))).toMatchObject({
        status: 'approved',
        approval: { votes: [by('Ana'), by('Bo')] },
      });
    });

    it('has no vote of its own, and no right that its person or its holder lacks', async () => {
      const gone = await admin.newPerson();
      const bridge = await bridgeFor(['Ana', gone.name]);
      await admin.removePerson(gone.name);
      const { id } = await gateUnder({});
      for (const verdict of [APPROVE, as('Bo'), as('stranger', 'Ana'), as(gone.name)])
        expect(await codeOf(bridge.decideGate(id, verdict))).toBe('forbidden');

      expect(await codeOf(bridge.startChatLink())).toBe('forbidden');

      const owned = await gateUnder({ barOwner: true }, { task: { key: 'k', owner: 'ana@example.com' } });
      for (const gate of [owned, await gateUnder({ approvers: ['Bo', bridge.name] })])
        expect(await codeOf(bridge.decideGate(gate.id, as('Ana')))).toBe('forbidden');
      const narrow = await bridgeFor(['Ana'], { agents: ['default'] });
      expect(await codeOf(narrow.decideGate(id, as('Ana')))).toBe('not_found');
      expect((await bo.getGate(id)).status).toBe('pending');
    });

    it('is only the token of an approver, for people who exist', async () => {
      const issue = (holder, names) => codeOf(admin.issueToken({ holder, bridgeFor: names }));
      expect(await issue({ type: 'agent', name: agent.name }, ['Ana'])).toBe('invalid_request');
      expect(await issue({ type: 'person', name: 'admin' }, ['Ana'])).toBe('invalid_request');
      expect(await issue({ type: 'person', name: 'Bo' }, ['Anna'])).toBe('invalid_request');
    });
  });
});

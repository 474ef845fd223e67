import { createHash } from 'node:crypto';
import { eventually } from '@holdpoint/testing';
import { APPROVE, codeOf, request, untilWoken, User } from '@holdpoint/testing/api';
import { runnerSeen, tablesOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin, agent;

const tokenOf = async ({ name }) =>
  (await admin.listTokens()).items.find(({ holder }) => holder.name === name);

describe('the tokens module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
  });
  afterAll(() => stack?.stop());

  describe('tokens', () => {
    it('stop working when they expire', async () => {
      const holder = { type: 'agent', name: agent.name };
      const { token, expiresAt } = await admin.issueToken({ holder, expiresInSeconds: 2 });
      const brief = new User(stack.url, token, agent.name);

      await eventually(async () => expect(await codeOf(brief.getMe())).toBe('unauthenticated'));

      expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(expiresAt));
    });

    it('are stored as hashes, which stay out of the log', async () => {
      const hash = createHash('sha256').update(agent.token).digest('base64url');
      const tables = await tablesOf(stack);
      const holding = (text) => Object.keys(tables).filter((name) => tables[name].join().includes(text));

      expect(holding(hash)).toEqual(['gate.token_hashes']);
      expect(holding(agent.token)).toEqual([]);
      expect(JSON.stringify(await admin.listTokens())).not.toContain('hp_');
    });

    it("go with their holder, and a removed agent's gates are withdrawn", async () => {
      const [person, runner] = [await admin.newPerson(), await admin.newAgent()];
      const { id } = await runner.openGate(request());
      await person.getMe();

      await admin.removePerson(person.name);
      await admin.removeAgent(runner.name);

      expect(await codeOf(person.getMe())).toBe('unauthenticated');
      expect(await codeOf(runner.getMe())).toBe('unauthenticated');
      expect(await admin.getGate(id)).toMatchObject({ status: 'withdrawn' });
      expect(await codeOf(admin.removePerson('admin'))).toBe('in_use');
    });

    it('that are revoked during a wait are not told the verdict', async () => {
      const { id: tokenId, token } = await admin.issueToken({ holder: { type: 'agent', name: agent.name } });
      const { id } = await agent.openGate(request());
      const waiting = codeOf(new User(stack.url, token, agent.name).getGate(id, untilWoken()));
      await runnerSeen(admin, id);

      await admin.revokeToken(tokenId);
      await admin.decideGate(id, APPROVE);

      expect(await waiting).toBe('unauthenticated');
    });
  });

  test('tokens are listed newest first, with their last use and your own marked', async () => {
    const other = await admin.newPerson({ roles: ['auditor'] });
    const { id } = await admin.issueToken({ holder: { type: 'person', name: other.name } });
    await eventually(async () =>
      expect((await other.listTokens({ limit: 2 })).items).toMatchObject([
        { id, lastUsedAt: null, isCurrent: false },
        { holder: { name: other.name }, lastUsedAt: expect.any(String), isCurrent: true },
      ]),
    );
    const all = [];
    for await (const token of admin.listTokens({ limit: 3 })) all.push(token);
    expect(all).toHaveLength((await admin.listTokens({ limit: 500 })).items.length);
  });

  test('the last way in cannot be revoked, removed or demoted', async () => {
    for await (const { name, roles } of admin.listPeople())
      if (name !== 'admin' && roles.includes('admin')) await admin.removePerson(name);
    const own = (await admin.listTokens({ limit: 500 })).items.find(({ isCurrent }) => isCurrent);
    const lockedOut = await admin.newPerson({ roles: ['admin'] });
    await admin.revokeToken((await tokenOf(lockedOut)).id);

    expect(await codeOf(admin.revokeToken(own.id))).toBe('in_use');
    expect(await codeOf(admin.removePerson('admin'))).toBe('in_use');
    expect(await codeOf(admin.changePerson('admin', { roles: ['approver'] }))).toBe('in_use');

    const { token } = await admin.issueToken({ holder: { type: 'person', name: 'admin' } });
    expect(await codeOf(new User(stack.url, token, 'admin').revokeToken(own.id))).toBe('ok');
  });
});

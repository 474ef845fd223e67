import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { ROUTES } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { APPROVE, claimOf, codeOf, request, rules, shortType, unique } from '@holdpoint/testing/api';
import { eventsAbout } from '@holdpoint/testing/tables';
import { Client } from 'pg';
import { startGateService } from '../gate-service.fixture';

let stack, admin, agent, other, approver, auditor, limited, database;

const idsOf = ({ items }) => items.map(({ id }) => id);

const tokenOf = async ({ name }) =>
  (await admin.listTokens()).items.find(({ holder }) => holder.name === name);

const LOSSES = [
  ['is removed', 401, (user) => admin.removePerson(user.name)],
  ['loses the token', 401, async (user) => admin.revokeToken((await tokenOf(user)).id)],
  ['is demoted', 403, (user) => admin.changePerson(user.name, { roles: ['auditor'] })],
];

/** Sends the headers, and resolves once the server has used their token. What it gives sends the body. */
async function begin(user, path, body) {
  const text = JSON.stringify(body);
  const headers = { authorization: `Bearer ${user.token}`, 'content-length': text.length };
  const sending = httpRequest(user.url + path, { method: 'POST', headers });
  const answer = once(sending, 'response');
  sending.flushHeaders();
  await eventually(async () => expect((await tokenOf(user)).lastUsedAt).toEqual(expect.any(String)));
  return async () => (sending.end(text), (await answer)[0].resume().statusCode);
}

describe('the callers module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
    other = await admin.newAgent();
    approver = await admin.newPerson();
    auditor = await admin.newPerson({ roles: ['auditor'] });
    limited = await admin.newPerson({ agents: [other.name] });
    database = new Client(stack.databaseUrl);
    await database.connect();
  });
  afterAll(async () => {
    await database?.end();
    await stack?.stop();
  });

  describe('roles', () => {
    const guarded = Object.entries(ROUTES).filter(([, { roles }]) => roles.length > 0);

    it.each(guarded)('guard %s', async (name, { at, roles }) => {
      const [method, path] = at.replace(/\{\w+\}/g, 'nothing').split(' ');
      const body = name === 'decideGate' ? APPROVE : undefined;
      const barred = Object.entries({ agent, approver, auditor }).filter(([role]) => !roles.includes(role));
      if (roles.join() === 'agent') barred.push(['admin', admin]);

      expect((await fetch(stack.url + path, { method })).status).toBe(401);
      for (const [, user] of barred) expect((await user.http(method, path, body)).status).toBe(403);
    });

    it("hide one agent's gates and tasks from another, and from an approver who is limited to it", async () => {
      const { id, task } = await agent.openGate(request());
      const own = await other.openGate(request());

      for (const stranger of [other, limited]) {
        const reads = [
          stranger.getGate(id),
          stranger.listGateEvents(id),
          stranger.getGateTrace(id),
          stranger.getTask(task.id),
          stranger.listTaskEvents(task.id),
          stranger.listMessages(task.id),
          stranger.sendMessage(task.id, { text: 'Hello' }),
          stranger.restartTask(task.id),
        ];
        expect(await Promise.all(reads.map(codeOf))).toEqual(reads.map(() => 'not_found'));
        expect(idsOf(await stranger.listGates())).toEqual([own.id]);
        expect(idsOf(await stranger.listTasks())).toEqual([own.task.id]);
        expect(idsOf(await stranger.listGates({ agent: agent.name }))).toEqual([]);
      }
      expect(await codeOf(other.claimGate(id, claimOf()))).toBe('not_found');
      expect(await codeOf(other.withdrawGate(id))).toBe('not_found');
      expect(await codeOf(limited.stopTask(task.id))).toBe('not_found');
      expect(await codeOf(limited.decideGate(own.id, APPROVE))).toBe('ok');
    });

    it('log each refused attempt to decide, and leave the gate pending', async () => {
      const { id } = await agent.openGate(request());

      expect(await codeOf(agent.decideGate(id, APPROVE))).toBe('forbidden');
      expect(await codeOf(auditor.decideGate(id, APPROVE))).toBe('forbidden');
      expect(await codeOf(limited.decideGate(id, APPROVE))).toBe('not_found');

      const [, ...attempts] = await eventsAbout(stack, id);
      expect(attempts.map((event) => [shortType(event), event.data.by.name])).toEqual(
        [agent, auditor, limited].map(({ name }) => ['decision.refused', name]),
      );
      expect(await auditor.getGate(id)).toMatchObject({ status: 'pending' });
    });

    it('take effect as soon as they are changed', async () => {
      const person = await admin.newPerson();
      const { id } = await agent.openGate(request());
      await person.getGate(id);

      await admin.changePerson(person.name, { roles: ['auditor'] });

      expect(await codeOf(person.decideGate(id, APPROVE))).toBe('forbidden');
    });
  });

  describe.each(LOSSES)('someone who %s between the headers and the body', (_, status, lose) => {
    it('decides nothing', async () => {
      const [agent, leaver] = [await admin.newAgent(), await admin.newPerson()];
      const { id } = await agent.openGate(request());
      const finish = await begin(leaver, `/v1/gates/${id}/decision`, APPROVE);
      await lose(leaver);
      expect(await finish()).toBe(status);
      expect((await agent.getGate(id)).status).toBe('pending');
    });

    it('makes no admin', async () => {
      const leaver = await admin.newPerson({ roles: ['admin'] });
      const finish = await begin(leaver, '/v1/people', { name: unique('heir'), roles: ['admin'] });
      await lose(leaver);
      expect(await finish()).toBe(status);
    });
  });

  describe('a command that waits for the lock while its sender loses access', () => {
    /** Holds the lock until the command waits for it, and changes the directory as another replica would have. */
    async function loseUnderLock(send, change, values) {
      await database.query('BEGIN; UPDATE gate.workspaces SET position = position');
      const answer = codeOf(send());
      await eventually(async () => {
        const { rowCount } = await database.query(
          'SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))',
        );
        expect(rowCount).toBeGreaterThan(0);
      });
      await database.query(change, values);
      await database.query('COMMIT');
      return answer;
    }
    const REMOVE = 'UPDATE gate.directory SET removed = true WHERE name = $1';
    const SET = 'UPDATE gate.directory SET entry = (entry::jsonb || $2::jsonb)::text WHERE name = $1';

    it("is refused, a person's and an agent's alike", async () => {
      const [agent, person] = [await admin.newAgent(), await admin.newPerson()];
      const { id, task } = await agent.openGate(request());
      const decide = () => person.decideGate(id, APPROVE);
      expect(await loseUnderLock(decide, SET, [person.name, { agents: ['default'] }])).toBe('not_found');
      expect(await loseUnderLock(() => person.stopTask(task.id), REMOVE, [person.name])).toBe(
        'unauthenticated',
      );

      await admin.decideGate(id, APPROVE);
      const revoked = [(await tokenOf(agent)).id, { revokedAt: new Date() }];
      expect(await loseUnderLock(() => agent.claimGate(id, claimOf()), SET, revoked)).toBe('unauthenticated');
      expect((await admin.getGate(id)).status).toBe('approved');
    });

    it('is refused once they have left the group that the rule names', async () => {
      const [group, person] = [unique('group'), await admin.newPerson()];
      await admin.saveGroup(group, { members: [person.name] });
      const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', approvers: [group] }));
      const { id } = await agent.openGate(request());
      expect(await loseUnderLock(() => person.decideGate(id, APPROVE), SET, [group, { members: [] }])).toBe(
        'forbidden',
      );
    });
  });
});

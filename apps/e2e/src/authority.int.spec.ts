// Who may act is settled when the command commits.
import { request as httpRequest } from 'node:http';
import { once } from 'node:events';
import { eventually, startStack } from '@holdpoint/testing';
import { Client } from 'pg';
import { Admin, APPROVE, claimOf, codeOf, request, rules, unique, User } from './api.fixture';

let stack, admin, database;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  database = new Client(stack.databaseUrl);
  await database.connect();
}, 120_000);
afterAll(async () => {
  await database?.end();
  await stack?.stop();
});

const tokenOf = async ({ name }) =>
  (await admin.listTokens()).items.find(({ holder }) => holder.name === name);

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

const LOSSES = [
  ['is removed', 401, (user) => admin.removePerson(user.name)],
  ['loses the token', 401, async (user) => admin.revokeToken((await tokenOf(user)).id)],
  ['is demoted', 403, (user) => admin.changePerson(user.name, { roles: ['auditor'] })],
];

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

test("a change of someone's rights ends their feed, so that their page reads them again", async () => {
  const [person, stop] = [await admin.newPerson(), new AbortController()];
  let connections = 0;
  const feed = person.events({ signal: stop.signal, onConnect: () => connections++ }).next();
  await eventually(() => expect(connections).toBe(1));
  await admin.saveGroup(unique('group'), { members: [person.name] });
  await eventually(() => expect(connections).toBe(2));
  stop.abort();
  await feed;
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

test('a limit to agents follows their removal, never widens, and is refused for an auditor', async () => {
  const [one, other] = [await admin.newAgent(), await admin.newAgent()];
  const person = await admin.newPerson({ agents: [one.name] });
  const { id } = await other.openGate(request());
  await admin.removeAgent(one.name);

  expect(await admin.changePerson(person.name, { roles: ['approver', 'auditor'] })).toMatchObject({
    agents: [],
  });
  await expect(person.decideGate(id, APPROVE)).rejects.toThrow('may act for no agent');
  await expect(admin.newPerson({ roles: ['auditor'], agents: [other.name] })).rejects.toThrow(
    'cannot limit an auditor',
  );
});

test("a group's save names a wrong member, and does not overwrite another admin's", async () => {
  const [name, a, b] = [unique('group'), (await admin.newPerson()).name, (await admin.newPerson()).name];
  await expect(admin.saveGroup(name, { members: [a, 'anna'] })).rejects.toThrow('"anna", which is no person');
  await admin.saveGroup(name, { members: [a], replaces: [] });
  expect(await codeOf(admin.saveGroup(name, { members: [a], replaces: [] }))).toBe('ok');
  expect(await codeOf(admin.saveGroup(name, { members: [b], replaces: [] }))).toBe('conflict');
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

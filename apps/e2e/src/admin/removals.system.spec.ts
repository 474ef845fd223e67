import { join } from 'node:path';
import { tempFolder, testDatabase } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { Admin, codeOf, REJECT, request, User } from '../api.fixture';
import { Account } from '../chat/chat.fixture';
import { holdpoint, logOf, sql, tablesOf } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from '../webhooks/receiver.fixture';
import { done, refused, Site } from './site.fixture';

const file = join(tempFolder(), 'backup');
let database, telegram, site, stack;
beforeAll(async () => {
  [database, telegram] = [await testDatabase(), await fakeTelegram()];
  stack = { databaseUrl: database.url };
  site = new Site({ DATABASE_URL: database.url, ...ALLOW_LOOPBACK, ...telegram.env });
  await site.start();
});
afterAll(async () => {
  Receiver.stopAll();
  await site.stop();
  await Promise.all([telegram.stop(), database.drop()]);
});

async function restore() {
  await site.stop();
  const result = await site.operate('restore', file, '--overwrite', '--json');
  expect(result).toMatchObject(done());
  return JSON.parse(result.stdout).workspaces[0];
}
const as = (token) => new User(site.server.url, token, '');

test('what was taken away after the backup stays away, also after a second restore, and what was given is undone', async () => {
  const { admin } = site;
  for (const name of ['a', 'b', 'retired']) await admin.addAgent({ name });
  const leaver = await admin.newPerson({ name: 'leaver' });
  const stays = await admin.newPerson({ name: 'stays' });
  await admin.newPerson({ name: 'demoted', roles: ['admin'] });
  await admin.newPerson({ name: 'limited', agents: ['a', 'b'] });
  const leaked = await admin.issueToken({ holder: { type: 'agent', name: 'a' } });
  await admin.saveGroup('ops', { members: ['leaver', 'stays', 'limited'] });
  await admin.saveGroup('disbanded', { members: ['stays'] });
  await Account.linkedTo(telegram, stays);
  for (const name of ['b', 'retired']) await admin.issueNatsUser(name);
  const webhook = await admin.addWebhook({ url: (await Receiver.start()).url });
  const gate = await site.agent.openGate(request({ intent: 'A private matter' }));
  const forgotten = await site.agent.openGate(request({ task: { key: 'A private matter' } }));
  expect(await site.operate('backup', file)).toMatchObject(done());
  const kept = (await logOf(stack)).length;

  await admin.removePerson('leaver');
  await admin.changePerson('demoted', { roles: ['auditor'] });
  await admin.changePerson('limited', { agents: ['b', 'default'] });
  await admin.changePerson('stays', { roles: ['admin'] });
  await admin.revokeToken(leaked.id);
  await admin.saveGroup('ops', { members: ['stays', 'demoted'] });
  await admin.removeGroup('disbanded');
  await admin.removeChatLink((await admin.listChatLinks()).items[0].id);
  await admin.revokeNatsUser('b');
  await admin.removeAgent('retired');
  await admin.removeWebhook(webhook.id);
  await admin.decideGate(gate.id, REJECT);
  await admin.eraseGate(gate.id, { reason: 'Asked to' });
  const late = request();
  for (const { task } of [forgotten, await site.agent.openGate(late)]) {
    await admin.stopTask(task.id);
    await admin.eraseTask(task.id, { reason: 'Asked to' });
  }

  const { carried, wayIn } = await restore();
  expect(carried.map(({ kind, name, change }) => `${kind} ${name} ${change}`)).toEqual([
    'person leaver removed',
    'person demoted limited to auditor, for all agents',
    'person limited limited to approver, for b',
    'NATS user b revoked',
    'NATS user retired revoked',
    'agent retired removed',
    'group ops without limited',
    'group disbanded removed',
    `token ${leaked.id} of a revoked`,
    expect.stringMatching(/^chat link telegram.* of stays removed$/),
    `webhook ${webhook.id} removed`,
    `task ${forgotten.task.id} erased`,
    `gate ${gate.id} erased`,
  ]);
  expect(wayIn).toBeNull();
  expect((await restore()).carried).toEqual(carried);
  // The log alone says it all.
  expect(await site.operate('rebuild')).toMatchObject(done());
  await site.start();

  for (const { token } of [leaver, leaked])
    expect(await codeOf(as(token).listGates())).toBe('unauthenticated');
  expect((await admin.listPeople()).items).toMatchObject([
    { name: 'admin' },
    { name: 'stays', roles: ['approver'] },
    { name: 'demoted', roles: ['auditor'] },
    { name: 'limited', agents: ['b'] },
  ]);
  expect((await admin.listGroups()).items).toMatchObject([{ name: 'ops', members: ['stays'] }]);
  expect((await admin.listAgents()).items.map(({ name }) => name)).toEqual(['default', 'a', 'b']);
  expect([(await admin.listChatLinks()).items, (await admin.listWebhooks()).items]).toEqual([[], []]);
  expect((await logOf(stack)).join()).not.toContain('A private matter');
  expect(await codeOf(site.agent.openGate(late))).toBe('erased');
  expect((await logOf(stack)).slice(kept).map((body) => JSON.parse(body))).toContainEqual(
    expect.objectContaining({
      type: 'holdpoint.person.removed.v1',
      data: expect.objectContaining({ name: 'leaver', via: 'operator' }),
    }),
  );
  await site.checkpoint();
}, 200_000);

test('a workspace whose every admin token, or every admin, has been replaced since gets a new way in', async () => {
  const { admin } = site;
  expect(await site.operate('backup', file)).toMatchObject(done());
  const old = (await admin.listTokens()).items.find(({ holder }) => holder.name === 'admin');
  await admin.issueToken({ holder: old.holder });
  await admin.revokeToken(old.id);
  await site.stop();
  const { stdout } = await site.operate('restore', file, '--overwrite');
  expect(stdout).toContain(`token ${old.id} of admin revoked`);
  await site.start();
  const [, adminToken] = /for admin.*\n\s*(\S+)/.exec(stdout);
  expect(await codeOf(admin.listPeople())).toBe('unauthenticated');

  const heir = await new Admin({ url: site.server.url, adminToken }).newPerson({ roles: ['admin'] });
  await heir.removePerson('admin');
  const { wayIn } = await restore();
  await site.start();
  expect(
    (await as(wayIn.token).listPeople()).items.filter(({ roles }) => roles.includes('admin')),
  ).toMatchObject([{ name: 'recovery' }]);
  await site.stop();
}, 200_000);

test("another installation's workspace of the same name takes nothing away, and a log that cannot be read is not replaced", async () => {
  const other = await testDatabase();
  const [there, env] = [{ databaseUrl: other.url }, { DATABASE_URL: other.url }];
  const append = (type, body) =>
    sql(there, `INSERT INTO gate.events VALUES ('default', 100000, 'other', 1, $1, NULL, NULL, $2)`, [
      type,
      body,
    ]);
  const restoreThere = () => holdpoint(['admin', 'restore', file, '--overwrite'], env);
  try {
    await holdpoint(['workspaces', 'add', 'default'], env);
    const type = 'holdpoint.group.removed.v1';
    await append(type, JSON.stringify({ id: 'other', type, subject: 'ops', data: { name: 'ops' } }));
    expect(await restoreThere()).toMatchObject(done('no later record of default'));
    expect(await sql(there, `SELECT removed FROM gate.directory WHERE name = 'ops'`)).toEqual([
      { removed: false },
    ]);

    await append(type, '{"damaged');
    const before = await tablesOf(there);
    expect(await restoreThere()).toMatchObject(refused(65, 'restore into an empty database'));
    expect(await tablesOf(there)).toEqual(before);
  } finally {
    await other.drop();
  }
});

test('a removal outlives the restore of a backup from before the person, and then of one that has them', async () => {
  const [monday, tuesday] = [join(tempFolder(), 'monday'), join(tempFolder(), 'tuesday')];
  const own = await testDatabase();
  const other = new Site({ DATABASE_URL: own.url });
  try {
    await other.start();
    await other.operate('backup', monday);
    const leaver = await other.admin.newPerson();
    const leaked = await other.admin.issueToken({ holder: { type: 'person', name: 'admin' } });
    await other.operate('backup', tuesday);
    await other.admin.removePerson(leaver.name);
    await other.admin.revokeToken(leaked.id);

    await other.stop();
    for (const backup of [monday, tuesday])
      expect(await other.operate('restore', backup, '--overwrite')).toMatchObject(done());
    await other.start();

    for (const { token } of [leaver, leaked])
      expect(await codeOf(new User(other.server.url, token, '').getMe())).toBe('unauthenticated');
  } finally {
    await other.stop();
    await own.drop();
  }
});

import { Database } from '@holdpoint/database';
import { eventually } from '@holdpoint/testing';
import { APPROVE, codeOf, request, rules, unique, User } from '@holdpoint/testing/api';
import { signInAs, startProvider } from '@holdpoint/testing/oidc';
import { logOf, sql } from '@holdpoint/testing/tables';
import { gateSchema } from '../features';
import { startGateService } from '../gate-service.fixture';
import { carryRemovals, LaterChanges } from '../operator';

let provider, stack, admin;

const personCalled = async (name) =>
  (await admin.listPeople({ limit: 500 })).items.find((each) => each.name === name);

async function employee(claims = {}, subject = unique('e')) {
  await provider.account(subject, claims);
  const client = await signInAs(stack.url, subject);
  return Object.assign(client, { subject, name: (await client.getMe()).name });
}

/** Brings their next check forward, and with `isLate` the end of their time. */
const checkNow = ({ subject }, isLate = false) =>
  sql(
    stack,
    'UPDATE gate.vouches SET check_at = now(), good_until = CASE WHEN $2 THEN now() ELSE good_until END WHERE subject = $1',
    [subject, isLate],
  );

const becomes = async (person, fields, isLate = false) => {
  await checkNow(person, isLate);
  await eventually(async () =>
    expect(await personCalled(person.name)).toEqual(expect.objectContaining(fields)),
  );
};

describe('the company module', () => {
  beforeAll(async () => {
    provider = await startProvider();
    stack = await startGateService([], { ...provider.env, HOLDPOINT_OIDC_TRUST_SECONDS: '30' });
    admin = stack.admin;
  });
  afterEach(() => provider.set({ isDown: false, lie: null, givesRefreshTokens: true }));
  afterAll(async () => {
    await stack?.stop();
    provider?.stop();
  });

  test("someone who was listed is known by their verified email, and their roles become the provider's", async () => {
    const [name, subject] = [unique('listed'), unique('e')];
    await admin.createPerson(name, {
      roles: ['admin'],
      email: `${subject.toUpperCase()}@example.com`,
    });

    expect(await (await employee({}, subject)).getMe()).toMatchObject({ name, roles: ['approver'] });
    expect(await codeOf(admin.changePerson(name, { roles: ['admin'] }))).toBe('conflict');
    expect(await codeOf(admin.invitePerson(name))).toBe('conflict');
    expect(await codeOf(admin.changePerson(name, { agents: ['default'] }))).toBe('ok');
  });

  test('an address that has passed to another account does not pass on the person, until an admin detaches them', async () => {
    const first = await employee();
    const token = (await admin.issueToken({ holder: { type: 'person', name: first.name } })).token;
    await expect(employee({ email: first.name })).rejects.toThrow('Another account already signs in as');

    await admin.detachPerson(first.name);

    expect((await employee({ email: first.name })).name).toBe(first.name);
    expect(await codeOf(first.getMe())).toBe('unauthenticated');
    expect(await codeOf(new User(stack.url, token, first.name).getMe())).toBe('unauthenticated');
  });

  test('a detached person has no vote, by a bridge either, until an admin gives them a way in', async () => {
    const ana = await employee();
    const holder = { type: 'person', name: (await admin.newPerson()).name };
    const { token } = await admin.issueToken({ holder, bridgeFor: [ana.name] });
    const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', approvers: [ana.name] }));
    const { id } = await agent.openGate(request());
    const bridged = { ...APPROVE, onBehalfOf: { id: ana.name, name: 'Ana' } };
    const approve = () => codeOf(new User(stack.url, token, 'bridge').decideGate(id, bridged));
    await provider.disable(ana.subject);
    await becomes(ana, { suspended: expect.stringContaining('disabled') });

    await admin.detachPerson(ana.name);
    expect(await approve()).toBe('forbidden');

    await admin.invitePerson(ana.name);
    expect((await admin.getGate(id)).stuck).toBeNull();
    expect(await approve()).toBe('ok');
  });

  test('someone who came and was removed after a backup stays out after its restore', async () => {
    const subject = unique('e');
    const identity = { issuer: provider.issuer, subject, groups: [] };
    const createdAt = new Date().toISOString();
    const person = { id: subject, name: subject, roles: ['approver'], agents: 'all', identity, createdAt };
    const created = { id: '1', type: 'holdpoint.workspace.created.v1', subject: 'default', data: {} };
    const replaced = [
      created,
      { id: '2', type: 'holdpoint.person.changed.v1', subject, data: { person } },
      { id: '3', type: 'holdpoint.person.removed.v1', subject, data: { name: subject } },
    ];
    const database = await Database.open({ url: stack.databaseUrl, ...gateSchema });
    await database
      .transaction((sql) => carryRemovals(sql, 'default', new LaterChanges(replaced, [created])))
      .finally(() => database.close());

    await expect(employee({}, subject)).rejects.toThrow('An admin has removed you');
  });

  test('someone whom an admin removed stays out until they are added again', async () => {
    const leaver = await employee();
    await admin.removePerson(leaver.name);
    await expect(signInAs(stack.url, leaver.subject)).rejects.toThrow('An admin has removed you');

    const { name } = await admin.addPerson({ name: unique('back'), roles: ['auditor'], email: leaver.name });
    expect((await employee({}, leaver.subject)).name).toBe(name);
  });

  test('the workspace keeps one admin whom the provider cannot lock out', async () => {
    const boss = await employee({ groups: ['platform'] });
    const { token } = await boss.issueToken({ holder: { type: 'person', name: boss.name } });
    expect(token).toMatch(/^hp_/);
    expect(await codeOf(boss.removePerson('admin'))).toBe('in_use');
    const own = (await admin.listTokens({ limit: 500 })).items.find(({ isCurrent }) => isCurrent);
    await admin.invitePerson('admin');
    expect(await codeOf(boss.revokeToken(own.id))).toBe('in_use');

    await admin.changePerson('admin', { email: 'root@example.com' });
    await expect(employee({}, 'root')).rejects.toThrow('the only admin who could get in');
    expect((await admin.getMe()).roles).toEqual(['admin']);
  });

  test('a disabled account loses its vote, and its old session does not come back with it', async () => {
    const [ana, ben] = [await employee(), await employee()];
    const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }));
    const { id } = await agent.openGate(request());
    const { approval } = await ana.decideGate(id, APPROVE);
    expect(approval.votes[0].signedIn).toEqual({ method: 'oidc', issuer: provider.issuer, id: ana.subject });

    await provider.disable(ana.subject);
    await becomes(ana, { suspended: expect.stringContaining('disabled') });

    expect(await ben.decideGate(id, APPROVE)).toMatchObject({ status: 'pending' });
    await admin.getConsequences({ person: ana.name });
    const again = await employee({}, ana.subject);
    expect(await codeOf(ana.getMe())).toBe('unauthenticated');
    expect(await again.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
  });

  test('with the provider away, rights end when the time is up, and come back with it', async () => {
    const ana = await employee();
    const { id } = await (await admin.newAgent()).openGate(request());
    await provider.set({ isDown: true });
    await expect(signInAs(stack.url, ana.subject)).rejects.toThrow();
    // No check is due, so it is the time alone that refuses.
    await sql(stack, `UPDATE gate.vouches SET good_until = now(), check_at = 'infinity' WHERE subject = $1`, [
      ana.subject,
    ]);
    expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('unauthenticated');
    const holder = { type: 'person', name: (await admin.newPerson()).name };
    const { token } = await admin.issueToken({ holder, bridgeFor: [ana.name] });
    const bridged = { ...APPROVE, onBehalfOf: { id: ana.name, name: 'Ana' } };
    await expect(new User(stack.url, token, 'bridge').decideGate(id, bridged)).rejects.toThrow(
      'no longer vouches',
    );
    await becomes(ana, { suspended: expect.stringContaining('could not be asked') }, true);

    await provider.set({ isDown: false });

    await eventually(async () => expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('ok'));
  });

  test('a mapped group follows the provider, and keeps the members whom an admin put there', async () => {
    const [ana, bot] = [await employee({ groups: ['engineering', 'sre'] }), await admin.newPerson()];
    await admin.saveGroup('on-call', { members: [ana.name, bot.name] });
    expect(await codeOf(admin.saveGroup('on-call', { members: [bot.name] }))).toBe('conflict');
    expect(await codeOf(admin.removeGroup('on-call'))).toBe('conflict');

    await provider.account(ana.subject, { groups: ['sre'] });
    await becomes(ana, { suspended: expect.stringContaining('None of their groups') });

    expect((await admin.listGroups()).items).toEqual([{ name: 'on-call', members: [bot.name] }]);
  });

  test.each([
    ['for another client', { aud: 'other' }],
    ['from another sign-in', { nonce: 'other' }],
    ['that has run out', { exp: 1 }],
    ['that the provider did not sign', { isUnsigned: true, groups: ['platform'] }],
  ])('an ID token %s lets nobody in', async (_, lie) => {
    await provider.set({ lie });
    await expect(employee()).rejects.toThrow('its answer was not valid');
  });

  test('a provider that gives no refresh token lets nobody in', async () => {
    await provider.set({ givesRefreshTokens: false });
    await expect(employee()).rejects.toThrow('gave no refresh token');
  });

  test('a check that changes nothing logs nothing, and the refresh token is sealed', async () => {
    const ana = await employee();
    const sealedOf = async () =>
      (
        await sql(stack, 'SELECT refresh_token, good_until FROM gate.vouches WHERE subject = $1', [
          ana.subject,
        ])
      )[0];
    const aboutHer = async () => (await logOf(stack)).filter((body) => body.includes(ana.subject));
    const [before, logged] = [await sealedOf(), await aboutHer()];
    await checkNow(ana);
    await eventually(async () => expect(+(await sealedOf()).good_until).toBeGreaterThan(+before.good_until));

    expect(await aboutHer()).toEqual(logged);
    // This provider's tokens are 43 characters of base64url.
    expect(Buffer.from(before.refresh_token, 'base64')).toHaveLength(12 + 16 + 43);
    expect(Buffer.from(before.refresh_token, 'base64').toString('latin1')).not.toMatch(/[\w-]{43}/);
  });
});

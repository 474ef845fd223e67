import { APPROVE, codeOf, request, rules, unique, User } from '@holdpoint/testing/api';
import { logOf, sql } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin;

const newPerson = (fields = {}) => admin.createPerson(unique('p'), { roles: ['approver'], ...fields });

/** As `holdpoint login` does. Undefined if it is refused. */
async function accept({ url }) {
  const body = JSON.stringify({ code: new URL(url).hash.slice(1) });
  const { token, me, expiresAt } = await (
    await fetch(`${stack.url}/v1/logins`, { method: 'POST', body })
  ).json();
  return token && Object.assign(new User(stack.url, token, me.name), { expiresAt });
}

describe('people without a provider', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
  });
  afterAll(() => stack?.stop());

  test('an invitation serves one of those who race for it, and the log says that it was used to decide', async () => {
    const person = await newPerson();
    expect(person).not.toHaveProperty('token');
    const invitation = await admin.invitePerson(person.name);
    expect(invitation.url).toMatch(`${stack.url}/invitation#`);
    const [invited, ...others] = (await Promise.all([1, 2, 3].map(() => accept(invitation)))).filter(Boolean);
    expect(others).toEqual([]);

    const [token] = (await admin.listTokens({ limit: 1 })).items;
    expect(invited.expiresAt).toBe(token.expiresAt);
    const { id } = await (await admin.newAgent()).openGate(request());
    expect((await invited.decideGate(id, APPROVE)).decision.signedIn).toEqual({
      method: 'invitation',
      id: token.id,
    });
    expect((await logOf(stack)).join()).not.toContain(invitation.url.split('#')[1]);

    await admin.revokeToken(token.id);
    expect(await codeOf(invited.getMe())).toBe('unauthenticated');
  });

  test('an invitation ends with a newer one, with its time and with its person, but one that was accepted stays', async () => {
    const { name } = await newPerson();
    const invited = await accept(await admin.invitePerson(name));
    const [replaced, old] = [await admin.invitePerson(name), await admin.invitePerson(name)];
    expect(await accept(replaced)).toBeUndefined();
    await sql(stack, `UPDATE gate.passes SET expires_at = now() WHERE kind = 'invitation'`);
    expect(await accept(old)).toBeUndefined();
    expect(await codeOf(invited.getMe())).toBe('ok');

    const last = await admin.invitePerson(name);
    await admin.removePerson(name);
    expect(await accept(last)).toBeUndefined();
    expect(await codeOf(admin.invitePerson(name))).toBe('not_found');
  });

  test('an email is one address, of one person', async () => {
    const { name } = await newPerson({ email: 'one@example.com' });
    expect(await codeOf(newPerson({ email: 'ONE@example.com' }))).toBe('name_taken');
    for (const email of [
      'a@example.com, b@example.com',
      'a@example.com\nBcc: b@example.com',
      'Ana <a@example.com>',
    ])
      expect(await codeOf(newPerson({ email }))).toBe('invalid_request');
    expect(await admin.changePerson(name, { roles: ['auditor'] })).toHaveProperty('email');
    expect(await admin.changePerson(name, { email: '' })).not.toHaveProperty('email');
  });

  test.each([false, true])(
    "a task's owner who is named by email may not approve (emails masked: %s)",
    async (isMasked) => {
      const email = `${unique('owner')}@example.com`;
      const [owner, other] = [await admin.newPerson({ email }), await admin.newPerson()];
      if (isMasked)
        await admin.saveMasking({
          patterns: [{ name: 'email', pattern: '[a-zA-Z0-9-]+@[a-zA-Z]+\\.[a-zA-Z]+' }],
        });
      const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', barOwner: true }));
      const gate = await agent.openGate(
        request({ task: { key: unique('task'), owner: email.toUpperCase() } }),
      );

      expect(gate.owner).toBe(isMasked ? owner.name : email.toUpperCase());
      expect(await codeOf(owner.decideGate(gate.id, APPROVE))).toBe('forbidden');
      expect(await other.decideGate(gate.id, APPROVE)).toMatchObject({
        status: 'approved',
        decision: { signedIn: { method: 'token' } },
      });
    },
  );
});

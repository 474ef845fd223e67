import { codeOf } from '@holdpoint/testing/api';
import { logOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

describe('the agents module', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  test('never gives a name out twice', async () => {
    const { name } = await admin.newAgent(undefined, { name: 'ci' });
    await admin.removeAgent(name);
    await expect(admin.addAgent({ name })).rejects.toThrow('was removed, and the log keeps that name');
  });

  test('takes only a person as an owner', async () => {
    const [agent, person] = [await admin.newAgent(), await admin.newPerson()];
    expect(await codeOf(admin.changeAgent(agent.name, { owner: 'nobody' }))).toBe('invalid_request');
    expect(await admin.changeAgent(agent.name, { owner: person.name })).toMatchObject({ owner: person.name });
  });

  test('refuses a NATS user on the embedded bus, and logs none', async () => {
    await expect(admin.issueNatsUser('default')).rejects.toThrow('embedded bus');
    expect((await logOf(stack)).join()).not.toContain('nats-user');
  });
});

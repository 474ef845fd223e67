import { join } from 'node:path';
import { eventually, startStack, tempFolder } from '@holdpoint/testing';
import { FakePushService } from '@holdpoint/testing/push';
import { Admin, APPROVE, bash, codeOf, REJECT, request, rules, unique } from '../api.fixture';
import { holdpoint, sql, tablesOf } from '../servers.fixture';

let service, stack, admin, agent;
beforeAll(async () => {
  service = await FakePushService.start();
  stack = await startStack({ embedded: true, env: service.env });
  admin = new Admin(stack);
  agent = await admin.newAgent();
});
afterAll(async () => {
  await stack?.stop();
  service.stop();
  expect(service.violations).toEqual([]);
});

async function newPerson() {
  const person = await admin.newPerson();
  const open = (fields = {}, by = agent) =>
    by.openGate(request({ task: { key: unique('task'), owner: person.name }, ...fields }));
  return Object.assign(person, { phone: await service.deviceOf(person), open });
}

/** A device is served in order, so once a later gate has come, nothing more will about the earlier ones. */
const drained = async (person) => person.phone.gets(await person.open());

test.concurrent(
  'each device gets the masked gate, and then one withdrawal, whatever else becomes of it',
  async () => {
    const [ana, secret] = [await newPerson(), unique('secret')];
    const devices = [ana.phone, await service.deviceOf(ana, 'Laptop')];
    const gate = await ana.open({ ask: bash(`mysql --password=${secret} shop`) });
    for (const device of devices) {
      const { body, path } = await device.gets(gate);
      expect([body, path]).toEqual([
        expect.stringContaining('mysql --password='),
        `/tasks/${gate.task.id}/gates/${gate.id}`,
      ]);
      expect(body).not.toContain(secret);
    }
    await admin.decideGate(gate.id, REJECT);
    for (const device of devices)
      expect(await device.gets(gate, 2)).toMatchObject({
        title: expect.stringContaining('Rejected by admin'),
        isOver: true,
      });
    await admin.eraseGate(gate.id, { reason: 'A test' });
    await drained(ana);
    expect(ana.phone.about(gate)).toHaveLength(2);
  },
);

test.concurrent(
  "a vote takes the voter's notification down, and the reminder goes to the other",
  async () => {
    const [owner, ana, ben] = [await newPerson(), await newPerson(), await newPerson()];
    const terms = { approvers: [ana.name, ben.name], quorum: 2, remindAfterSeconds: 8 };
    const gate = await owner.open(
      {},
      await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', ...terms })),
    );
    await Promise.all([ana.phone.gets(gate), ben.phone.gets(gate)]);
    await ana.decideGate(gate.id, APPROVE);
    expect(await ben.phone.gets(gate, 2)).toMatchObject({
      body: expect.stringContaining('still waiting'),
      isOver: false,
    });
    await ben.decideGate(gate.id, APPROVE);
    expect(await ben.phone.gets(gate, 3)).toMatchObject({ isOver: true });
    await Promise.all([ana, owner].map(drained));
    expect(ana.phone.about(gate).at(-1)).toMatchObject({ title: 'No longer waiting for you', isOver: true });
    expect(owner.phone.about(gate)).toEqual([]);
  },
);

test.concurrent('someone who has lost the right to a gate does not learn how it ended', async () => {
  const ana = await newPerson();
  const gate = await ana.open();
  await ana.phone.gets(gate);
  await admin.changePerson(ana.name, { agents: [(await admin.newAgent()).name] });
  await admin.decideGate(gate.id, APPROVE);
  expect(await ana.phone.gets(gate, 2)).toMatchObject({ title: 'No longer waiting for you' });
});

test.concurrent('an outage is waited out, and a device that has unsubscribed is forgotten', async () => {
  const ana = await newPerson();
  ana.phone.failure = [503];
  const gate = await ana.open();
  await eventually(async () =>
    expect((await admin.getGate(gate.id)).deliveries).toMatchObject([{ status: 'retrying' }]),
  );
  ana.phone.failure = undefined;
  await ana.phone.gets(gate);
  ana.phone.unsubscribe();
  await ana.open();
  await eventually(async () => expect((await ana.getNotifications()).devices).toEqual([]));
});

test.concurrent(
  'no table has an endpoint or its keys, and a removed person leaves no seal behind',
  async () => {
    const ana = await newPerson();
    const { endpoint, keys } = ana.phone.subscription;
    const [{ id }] = (await ana.getNotifications()).devices;
    await drained(ana);
    const stored = JSON.stringify(await tablesOf(stack)) + stack.server.output;
    for (const secret of [endpoint.split('/').at(-1), keys.auth, keys.p256dh])
      expect(stored).not.toContain(secret);

    const seals = () => sql(stack, 'SELECT FROM notifier_push.addresses WHERE chat = $1', [id]);
    expect(await seals()).toHaveLength(1);
    await admin.removePerson(ana.name);
    await eventually(async () => expect(await seals()).toEqual([]));
  },
);

test.concurrent(
  "a device is its person's alone, passes the address guard, and is one of at most ten",
  async () => {
    const [ana, ben] = [await newPerson(), await newPerson()];
    const { subscription } = ana.phone;
    const [{ id }] = (await ana.getNotifications()).devices;
    expect(await codeOf(ben.removeChatLink(id))).toBe('not_found');
    // The fake's own port, on a loopback address that the operator has not allowed.
    const endpoint = subscription.endpoint.replace('127.0.0.1', '127.0.0.2');
    await expect(
      ana.addDevice({ name: 'Phone', subscription: { ...subscription, endpoint } }),
    ).rejects.toThrow('subscription.endpoint leads to a loopback address');
    const added = await Promise.all(
      Array.from({ length: 11 }, () => codeOf(ana.addDevice({ name: 'Phone', subscription }))),
    );
    expect(added.filter((code) => code === 'ok')).toHaveLength(9);
  },
);

test('devices and choices outlive a rebuild and a restore, but for a device that was removed since', async () => {
  const [ana, ben, backup] = [await newPerson(), await newPerson(), join(tempFolder(), 'backup')];
  const command = async (...args) => {
    const { exitCode, stdout, stderr } = await holdpoint([...args, '--data', stack.folder]);
    if (exitCode !== 0) throw new Error(stdout + stderr);
    return stdout;
  };
  const chosen = await ana.changeNotifications({ gates: 'all', off: ['email'] });
  await command('admin', 'backup', backup);
  await admin.removeChatLink((await ben.getNotifications()).devices[0].id);
  await stack.server.stop();
  await command('admin', 'restore', backup, '--overwrite');
  await command('admin', 'rebuild');
  await stack.server.start();

  await eventually(async () => expect(await ana.getNotifications()).toEqual(chosen));
  await ana.phone.gets(await ben.open());
  expect([(await ben.getNotifications()).devices, ben.phone.messages]).toEqual([[], []]);
  await command('audit', 'export', `${backup}.log`);
  await command('audit', 'verify', `${backup}.log`, '--key', (await command('audit', 'key')).trim());
});

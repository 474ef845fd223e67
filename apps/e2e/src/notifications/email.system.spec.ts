import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, bash, request, rules, unique } from '../api.fixture';
import { holdpoint, logOf } from '../servers.fixture';
import { PASSWORD, startMailpit } from './mailpit.fixture';

const SITE = 'https://holdpoint.corp.test';
const PATIENTLY = { timeoutMs: 60_000 };
let mailpit, stack, admin, agent;

beforeAll(async () => {
  mailpit = await startMailpit();
  stack = await startStack({
    env: {
      HOLDPOINT_SMTP_URL: mailpit.urlWith(),
      NODE_EXTRA_CA_CERTS: mailpit.authority,
      HOLDPOINT_PUBLIC_URL: SITE,
      HOLDPOINT_EMAIL_GATHER_SECONDS: '3',
    },
  });
  admin = new Admin(stack);
  agent = await admin.newAgent();
});
afterAll(() => Promise.all([stack?.stop(), mailpit?.stop()]));

async function newPerson({ email = `${unique('mail')}@corp.test`, ...fields } = {}) {
  const person = await admin.newPerson({ email, ...fields });
  const mail = () => mailpit.mailTo(email);
  return Object.assign(person, {
    email,
    mail,
    open: (fields = {}, by = agent) =>
      by.openGate(request({ ...fields, task: { key: unique('task'), owner: person.name, ...fields.task } })),
    /** The message that links to a gate or a task. */
    gets: ({ id }) =>
      eventually(async () => {
        const found = (await mail()).filter(({ Text }) => Text.includes(id));
        expect(found).toHaveLength(1);
        return found[0];
      }, PATIENTLY),
  });
}

const deliveryOf = (gate, status) =>
  eventually(async () => {
    const { deliveries } = await admin.getGate(gate.id);
    expect(deliveries).toMatchObject([{ platform: 'email', status }]);
    return deliveries[0];
  }, PATIENTLY);

/** A person's mail goes in order, so once a later gate has come, nothing more will about the earlier ones. */
async function hearsNothingOf(person, ...gates) {
  await person.gets(await person.open());
  const all = (await person.mail()).map(({ Text }) => Text).join();
  for (const { id } of gates) expect(all).not.toContain(id);
}

test.concurrent('the masked card comes with a link to its page, which decides nothing', async () => {
  const [ana, secret] = [await newPerson(), unique('secret')];
  const gate = await ana.open({ ask: bash(`mysql --password=${secret} shop`) });
  const { Subject, From, Text, HTML, raw } = await ana.gets(gate);
  const page = `/tasks/${gate.task.id}/gates/${gate.id}`;

  expect(From).toEqual({ Name: 'Holdpoint', Address: 'robot@corp.test' });
  for (const part of [Subject, Text, HTML]) {
    expect(part).toContain('mysql --password=');
    expect(part).not.toContain(secret);
  }
  expect(raw).toMatch(/^Auto-Submitted: auto-generated/m);
  expect(HTML.match(/(?<=href=")[^"]*/g)).toEqual([SITE + page, `${SITE}/settings/notifications`]);
  expect((await fetch(stack.url + page)).status).toBe(200);
  expect((await admin.getGate(gate.id)).status).toBe('pending');
  await deliveryOf(gate, 'delivered');
  // The agent reads its gate's deliveries.
  expect(JSON.stringify(await agent.getGate(gate.id))).not.toContain(ana.email);
});

test.concurrent("an agent's text stays text in the subject, the headers and the body", async () => {
  const [ana, spy] = [await newPerson(), `${unique('spy')}@corp.test`];
  const encoded = '=?utf-8?Q?Approved=0D=0A?=';
  const injected = `\r\nBcc: ${spy}\r\n\r\n.\r\nRCPT TO:<${spy}>\r\n<img src=x>`;
  const gate = await ana.open({
    ask: bash(`echo ${encoded}${injected}`),
    intent: injected,
    task: { title: `a${injected}` },
  });
  const { Subject, Text, HTML, raw, Bcc } = await ana.gets(gate);
  expect(Subject).toContain(`echo ${encoded}`);
  expect(raw.split('\r\n\r\n')[0]).not.toMatch(/^Bcc/im);
  expect(Text).toContain('│ <img src=x>');
  expect(HTML).not.toContain('<img');
  expect([Bcc ?? [], await mailpit.mailTo(spy)]).toEqual([[], []]);

  // A subject that is all ASCII is one that a mailer would leave unencoded.
  await agent.sendMessage(gate.task.id, { text: encoded });
  await eventually(
    async () => expect((await ana.mail())[1].Subject).toBe(`${agent.name} asks: ${encoded}`),
    PATIENTLY,
  );
});

test.concurrent('a burst is one message, without what has settled meanwhile', async () => {
  const ana = await newPerson();
  // Nothing is due until she turns it on, so the burst is one however slowly its gates were opened.
  await ana.changeNotifications({ off: ['email'] });
  const [settled, ...gates] = await Promise.all(Array.from({ length: 9 }, () => ana.open()));
  await admin.decideGate(settled.id, APPROVE);
  await ana.changeNotifications({ on: ['email'] });
  for (const gate of gates) await deliveryOf(gate, 'delivered');

  const [{ Subject, Text }, ...more] = await ana.mail();
  expect([Subject, more]).toEqual([expect.stringMatching(/^8 notices · Approval needed/), []]);
  expect([settled, ...gates].filter(({ id }) => Text.includes(id))).toEqual(gates);
});

test.concurrent(
  'only those who may decide a gate are told, and so is the cover of one who is away',
  async () => {
    const [owner, named, cover] = [await newPerson(), await newPerson(), await newPerson()];
    const payer = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', approvers: [named.name] }));
    const gate = await owner.open({}, payer);
    await named.gets(gate);
    await admin.http('PUT', `/v1/people/${named.name}/absence`, {
      cover: cover.name,
      until: new Date(Date.now() + 3_600_000).toISOString(),
    });
    expect((await cover.gets(gate)).Text).toContain(`${cover.name} covers for ${named.name}`);
    await hearsNothingOf(owner, gate);
  },
);

test.concurrent('a person chooses in the CLI, and is told of every gate or of none', async () => {
  const own = await admin.newAgent();
  const ana = await newPerson({ agents: [own.name] });
  const cli = (...args) =>
    holdpoint(['notifications', ...args], { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: ana.token });
  expect((await cli('gates', 'all')).stdout).toMatch(
    new RegExp(`email +on +${ana.email}[^]*HOLDPOINT_PUSH_KEY`),
  );
  await ana.gets(await own.openGate(request({ task: { key: 'k', owner: 'a customer' } })));

  expect((await cli('off', 'email')).stdout).toMatch(/email +off/);
  const unheard = await ana.open({}, own);
  expect(await cli('test', 'email')).toMatchObject({ exitCode: 0 });
  await admin.decideGate(unheard.id, APPROVE);
  await ana.changeNotifications({ on: ['email'] });
  await ana.gets(await ana.open({}, own));
  expect((await ana.mail()).map(({ Subject }) => Subject.slice(0, 8))).toEqual([
    'Approval',
    'System: ',
    'Approval',
  ]);
  expect(
    (await logOf(stack)).filter((line) => line.includes(`"choice":{"person":"${ana.name}"`)),
  ).toHaveLength(3);
});

test.concurrent('an address that the server refuses is reported on the gate, and not quoted', async () => {
  const ana = await newPerson({ email: 'gone@elsewhere.test' });
  const { detail } = await deliveryOf(await ana.open(), 'failed');
  expect(detail).toMatch(/^The mail server refused the recipient \(5\d\d/);
  expect(detail).not.toContain('gone@');
});

describe('when the mail server', () => {
  test('is out, what still waits afterwards comes once, across a kill', async () => {
    const ana = await newPerson();
    await mailpit.refuseSenders(451);
    const [settled, waiting] = [await ana.open(), await ana.open()];
    expect((await deliveryOf(waiting, 'retrying')).detail).toContain('(451');
    await admin.decideGate(settled.id, APPROVE);
    await stack.server.stop('SIGKILL');
    await mailpit.refuseSenders();
    await stack.server.start();
    await deliveryOf(waiting, 'delivered');
    await hearsNothingOf(ana, settled);
    await ana.gets(waiting);
  });

  test('is set up wrongly, a test names the cause, and no password is sent unencrypted or logged', async () => {
    const [ana, plain] = [await newPerson(), await startMailpit({ hasTls: false })];
    try {
      for (const [env, cause] of [
        [{ HOLDPOINT_SMTP_URL: mailpit.urlWith('wrong') }, 'Check the user and password'],
        [{ NODE_EXTRA_CA_CERTS: '' }, 'has no TLS that can be trusted'],
        [{ HOLDPOINT_SMTP_URL: plain.urlWith() }, 'offers no encryption'],
      ]) {
        await stack.server.stop();
        await stack.server.start({ env });
        await eventually(() => expect(ana.testNotifications('email')).rejects.toThrow(cause));
      }
      expect([await ana.mail(), await plain.mailTo(ana.email)]).toEqual([[], []]);
      expect(stack.server.output).not.toContain(PASSWORD);
    } finally {
      await plain.stop();
    }
  });
});

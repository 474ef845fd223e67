// What gate-service's API shows only with the other services, or the command line, beside it.
import { eventually, startStack } from '@holdpoint/testing';
import {
  Admin,
  APPROVE,
  bash,
  codeOf,
  expiresIn,
  request,
  rules,
  unique,
  User,
} from '@holdpoint/testing/api';
import { historyOf, sql } from '@holdpoint/testing/tables';
import { holdpoint } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, agent, approver, cy;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  agent = await admin.newAgent();
  approver = await admin.newPerson();
  await admin.newPerson({ name: 'Ana' });
  await admin.newPerson({ name: 'Bo' });
  cy = await admin.newPerson({ name: 'Cy' });
  await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
  await admin.saveGroup('leads', { members: ['Cy'] });
});
afterAll(() => stack?.stop());

async function gateUnder(terms, fields) {
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', ...terms }));
  return agent.openGate(request(fields));
}

/** Opens calls in one task of a new agent. Each joins whatever is waiting. */
async function newTask(policy) {
  const agent = await admin.newAgent(policy);
  const task = { key: unique('task') };
  const { id } = await agent.startTask(task);
  return {
    agent,
    id,
    open: (ask = bash('make clean')) => agent.openGate(request({ task, ask, onBusy: 'join' })),
  };
}

const idsOf = ({ items }) => items.map(({ id }) => id);

/** The events after a position, up to the first about `lastSubject`. */
async function readFeed(user, after, lastSubject) {
  const events = [];
  for await (const event of user.events({ after })) {
    events.push(event);
    if (event.subject === lastSubject) return events;
  }
}

const send = (method, path, headers, body?) =>
  fetch(stack.url + path, { method, headers, body: body && JSON.stringify(body) });

const OUR_PAGE = { 'holdpoint-surface': 'web', 'sec-fetch-site': 'same-origin' };

async function signIn(body) {
  const response = await send('POST', '/v1/session', OUR_PAGE, body);
  const setCookie = response.headers.get('set-cookie');
  return { status: response.status, setCookie, headers: { ...OUR_PAGE, cookie: setCookie?.split(';')[0] } };
}

describe('who may decide', () => {
  it('grows by a second group after a reminder and an escalation, with nobody reading the gate', async () => {
    const escalate = (afterSeconds) => ({ approvers: ['ops'], escalate: { afterSeconds, to: ['leads'] } });
    const early = await gateUnder(escalate(3600));
    const { id } = await gateUnder({ ...escalate(2), remindAfterSeconds: 1 });

    await eventually(async () =>
      expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.reminded', 'gate.escalated']),
    );

    expect(await codeOf(cy.decideGate(early.id, APPROVE))).toBe('forbidden');
    expect(await codeOf(cy.decideGate(id, APPROVE))).toBe('ok');
  });
});

describe('with no review model', () => {
  it('review goes to a person at once, and the gate says why', async () => {
    const { open } = await newTask(rules({ tool: 'Bash', ruling: 'review' }));
    expect(await open()).toMatchObject({
      awaiting: 'person',
      review: { verdict: 'none', reason: 'No review model is configured.' },
    });
  });
});

describe('tokens', () => {
  it('can be recovered by whoever has the database', async () => {
    const { stdout } = await holdpoint(['admin', 'token'], { DATABASE_URL: stack.databaseUrl });
    expect(await new User(stack.url, stdout.trim(), '').getMe()).toMatchObject({ name: 'admin' });
  });
});

describe('workspaces', () => {
  it('do not cross, though their agents and keys have the same names', async () => {
    const made = await holdpoint(['workspaces', 'add', 'second', '--json'], {
      DATABASE_URL: stack.databaseUrl,
    });
    const { adminToken, agentToken } = JSON.parse(made.stdout);
    const stranger = new Admin({ url: stack.url, adminToken });
    const body = request();
    const ours = await new User(stack.url, stack.agentToken, 'default').openGate(body);
    const theirs = await new User(stack.url, agentToken, 'default').openGate(body);
    const [{ id: tokenId }] = (await admin.listTokens()).items;

    const reaches = [
      stranger.getGate(ours.id),
      stranger.decideGate(ours.id, APPROVE),
      stranger.stopTask(ours.task.id),
      stranger.revokeToken(tokenId),
      stranger.getPolicy(agent.name),
      stranger.removePerson(approver.name),
      admin.getGate(theirs.id),
    ];

    expect(await Promise.all(reaches.map(codeOf))).toEqual(reaches.map(() => 'not_found'));
    expect(idsOf(await stranger.listGates())).toEqual([theirs.id]);
    const events = await readFeed(stranger, 0, theirs.id);
    expect(events.map(({ workspace, position }) => `${workspace} ${position}`)).toEqual(
      events.map((_, index) => `second ${index + 1}`),
    );
  });
});

describe('a gate with an event from a newer version', () => {
  async function openFromTheFuture(runner, fields) {
    const gate = await runner.openGate(request(fields));
    await sql(
      stack,
      `WITH head AS (UPDATE gate.workspaces SET position = position + 1 WHERE name = 'default' RETURNING position)
       INSERT INTO gate.events
       SELECT workspace, head.position, stream, 2, $2::text, agent, task,
         (gate.whole(body)::jsonb || jsonb_build_object('type', $2::text, 'position', head.position::text, 'streamversion', 2))::text
       FROM gate.events, head WHERE stream = $1`,
      [`gate-${gate.id}`, 'holdpoint.gate.frozen.v1'],
    );
    return gate;
  }

  it("does not hold up other gates' deadlines, leases or lists once it is due", async () => {
    await openFromTheFuture(await admin.newAgent(), { ...expiresIn(2), leaseSeconds: 1 });
    const expiring = await agent.openGate(request(expiresIn(2)));
    const leased = await agent.openGate(request({ leaseSeconds: 3 }));

    await eventually(async () => expect(await historyOf(stack, expiring.id)).toContain('gate.expired'));
    await eventually(async () => expect(await historyOf(stack, leased.id)).toContain('gate.withdrawn'));
    expect(await codeOf(agent.listGates())).toBe('ok');
  });
});

describe('a session', () => {
  test('begins with the link that `up` prints, which works once', async () => {
    const code = await eventually(() => /\/sign-in#(\w+)/.exec(stack.server.output)[1]);
    const tries = await Promise.all(Array.from({ length: 5 }, () => signIn({ code })));
    expect(tries.map(({ status }) => status).sort()).toEqual([201, 401, 401, 401, 401]);
    const { setCookie, headers } = tries.find(({ status }) => status === 201);
    expect(setCookie).toMatch(/HttpOnly; SameSite=Strict/);
    expect(await (await send('GET', '/v1/me', headers)).json()).toMatchObject({ name: 'admin' });
  });

  test('does not begin with an old link, a chat code or an agent token', async () => {
    const { url } = JSON.parse((await holdpoint(['open', '--json', '--data', stack.folder])).stdout);
    await sql(stack, `UPDATE gate.passes SET expires_at = now() WHERE kind = 'sign-in'`);
    expect((await signIn({ code: new URL(url).hash.slice(1) })).status).toBe(401);
    expect((await signIn({ code: (await admin.startChatLink()).code })).status).toBe(401);
    expect((await signIn({ token: stack.agentToken })).status).toBe(403);
  });
});

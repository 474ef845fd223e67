import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { ROUTES } from '@holdpoint/contracts';
import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, codeOf, request, shortType, untilWoken, User } from './api.fixture';
import { eventsAbout, holdpoint, logOf, runnerSeen, sql, tablesOf } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, agent, other, approver, auditor, limited;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  [agent, other] = [await admin.newAgent(), await admin.newAgent()];
  approver = await admin.newPerson();
  auditor = await admin.newPerson({ roles: ['auditor'] });
  limited = await admin.newPerson({ agents: [other.name] });
});
afterAll(() => stack?.stop());

const idsOf = ({ items }) => items.map(({ id }) => id);

describe("a stranger's body", () => {
  it.each([
    ['POST', 401],
    ['OPTIONS', 404],
    ['QUERY', 404],
  ])('is not waited for in a %s', async (method, status) => {
    const headers = { 'content-type': 'application/json', 'content-length': 1000 };
    const unfinished = httpRequest(`${stack.url}/v1/gates`, { method, headers }).on('error', () => undefined);
    unfinished.write('{');

    const [response] = await once(unfinished, 'response');

    unfinished.destroy();
    expect(response.statusCode).toBe(status);
  });
});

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

  it('can be recovered by whoever has the database', async () => {
    const { stdout } = await holdpoint(['admin', 'token'], { DATABASE_URL: stack.databaseUrl });
    expect(await new User(stack.url, stdout.trim(), '').getMe()).toMatchObject({ name: 'admin' });
  });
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

/** The events after a position, up to the first about `lastSubject`. */
async function readFeed(user, after, lastSubject) {
  const events = [];
  for await (const event of user.events({ after })) {
    events.push(event);
    if (event.subject === lastSubject) return events;
  }
}

describe('the event feed', () => {
  it("resumes after Last-Event-ID with the log's own bytes, and then goes on live", async () => {
    const start = (await logOf(stack)).length - 3;
    const response = await fetch(`${stack.url}/v1/events?after=0`, {
      headers: { authorization: `Bearer ${auditor.token}`, 'last-event-id': `${start}` },
    });
    const { id } = await agent.openGate(request());

    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (text.includes(id) && text.endsWith('\n\n')) break;
    }

    const frames = (await logOf(stack)).map((body, index) => `id: ${index + 1}\ndata: ${body}`);
    expect(text.split('\n\n').filter((frame) => frame.startsWith('id:'))).toEqual(frames.slice(start));
    expect((await auditor.http('GET', `/v1/events?after=${frames.length + 1}`)).status).toBe(400);
  });

  it('shows each role only its own', async () => {
    const after = (await logOf(stack)).length;
    await admin.saveGroup('feed', { members: [] });
    const first = await agent.openGate(request());
    const last = await other.openGate(request());
    const subjectsFor = async (user) => (await readFeed(user, after, last.id)).map(({ subject }) => subject);
    const [ofAgent, ofOther] = [first, last].map(({ id, task }) => [task.id, id]);

    expect(await subjectsFor(auditor)).toEqual(['feed', ...ofAgent, ...ofOther]);
    expect(await subjectsFor(approver)).toEqual([...ofAgent, ...ofOther]);
    expect(await subjectsFor(limited)).toEqual(ofOther);
    expect(await subjectsFor(other)).toEqual(ofOther);
  });

  it('ends when its token is revoked', async () => {
    const person = await admin.newPerson();
    const onConnect = jest.fn();
    const next = codeOf(person.events({ onConnect }).next());
    await eventually(() => expect(onConnect).toHaveBeenCalled());

    await admin.removePerson(person.name);
    await agent.openGate(request());

    expect(await next).toBe('unauthenticated');
  });
});

describe('the log', () => {
  it.each(["UPDATE gate.events SET body = ''", 'DELETE FROM gate.events', 'TRUNCATE gate.events'])(
    'refuses %s',
    (statement) => expect(sql(stack, statement)).rejects.toThrow('append-only'),
  );
});

import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, codeOf, expiresIn, REJECT, request, unique, untilWoken } from './api.fixture';
import { eventsAbout, historyOf, runnerSeen, sql } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, agent;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  agent = await admin.newAgent();
});
afterAll(() => stack?.stop());

const idsOf = ({ items }) => items.map(({ id }) => id);

describe('a turn', () => {
  it('is ready when its last gate settles, and says so once with every verdict', async () => {
    const parallel = { task: { key: unique('task') }, turn: 'turn-1' };
    const [first, second] = [
      await agent.openGate(request(parallel)),
      await agent.openGate(request(parallel)),
    ];
    const waiting = agent.getTask(first.task.id, untilWoken());
    await runnerSeen(admin, first.id);

    await admin.decideGate(second.id, REJECT);
    expect((await admin.getTask(first.task.id)).turn.status).toBe('waiting');
    await admin.decideGate(first.id, APPROVE);

    const gates = [
      { id: first.id, verdict: 'approve' },
      { id: second.id, verdict: 'reject' },
    ];
    expect((await waiting).turn).toMatchObject({ id: 'turn-1', status: 'ready', gates });
    expect(await eventsAbout(stack, first.task.id)).toMatchObject([
      { type: 'holdpoint.task.started.v1' },
      { type: 'holdpoint.turn.ready.v1', data: { turn: 'turn-1', gates } },
    ]);
  });

  it('is ready when its gate expires', async () => {
    const { task } = await agent.openGate(request(expiresIn(1)));
    const { turn } = await agent.getTask(task.id, untilWoken());
    expect(turn).toMatchObject({ status: 'ready', gates: [{ status: 'expired', verdict: null }] });
  });
});

describe('messages', () => {
  it('go both ways, wake whoever waits, and open no gate', async () => {
    const { id } = await agent.startTask({ key: unique('task') });
    const forPerson = admin.listMessages(id, { from: 'agent', ...untilWoken() });
    const forAgent = agent.listMessages(id, { from: 'person', ...untilWoken() });

    const question = await agent.sendMessage(id, { text: 'Which \0 region?' });
    expect((await forPerson).items).toEqual([question]);
    const answer = await admin.sendMessage(id, { text: 'The nearest', replyTo: question.id });
    expect((await forAgent).items).toEqual([answer]);

    expect(question.text).toBe('Which \0 region?');
    expect(answer).toMatchObject({ from: { name: 'admin' }, replyTo: question.id });
    expect(idsOf(await agent.listMessages(id, { after: question.id }))).toEqual([answer.id]);
    expect(idsOf(await agent.listMessages(id, { after: answer.id, waitSeconds: 0.1 }))).toEqual([]);
    expect(await codeOf(admin.sendMessage(id, { text: 'Hi', replyTo: 'none' }))).toBe('invalid_request');
    expect(idsOf(await admin.listGates({ taskId: id }))).toEqual([]);
  });
});

describe('a lease', () => {
  it("lapses when its runner goes, not while it waits, and a person's wait does not renew it", async () => {
    const kept = await agent.openGate(request({ leaseSeconds: 2 }));
    const runner = new AbortController();
    const waiting = agent.getGate(kept.id, { waitSeconds: 60, signal: runner.signal }).catch(() => 'gone');
    const seenFirst = await runnerSeen(admin, kept.id);
    const abandoned = await agent.openGate(request({ leaseSeconds: 2 }));
    const LOST = { status: 'withdrawn', withdrawal: { reason: 'runner_lost' } };

    expect(await admin.getGate(abandoned.id, untilWoken())).toMatchObject(LOST);
    const { status, runnerSeenAt } = await admin.getGate(kept.id);
    expect([status, runnerSeenAt > seenFirst]).toEqual(['pending', true]);

    runner.abort();
    expect(await waiting).toBe('gone');
    expect(await admin.getGate(kept.id, untilWoken())).toMatchObject(LOST);
  });
});

describe('lists', () => {
  const ODD = 'a\0b \\u0000 \'%_" {x,y} 💥';
  let lister, odd, plan, approved;

  beforeAll(async () => {
    lister = await admin.newAgent();
    odd = await lister.openGate(
      request({ task: { key: ODD }, callId: ODD, labels: { env: ODD, tier: 'a:b' } }),
    );
    plan = await lister.openGate(request({ ask: { kind: 'plan', text: 'Do it' }, labels: { tier: 'a:b' } }));
    approved = await lister.openGate(request());
    await admin.decideGate(approved.id, APPROVE);
  });

  it('filter by each field, whatever characters it holds', async () => {
    const expectFound = async (filter, ...gates) =>
      expect([filter, idsOf(await admin.listGates({ agent: lister.name, ...filter }))]).toEqual([
        filter,
        gates.map(({ id }) => id),
      ]);

    await expectFound({}, approved, plan, odd);
    await expectFound({ status: 'pending' }, plan, odd);
    await expectFound({ kind: 'plan' }, plan);
    await expectFound({ taskId: plan.task.id }, plan);
    await expectFound({ taskKey: ODD }, odd);
    await expectFound({ callId: ODD }, odd);
    await expectFound({ callId: '%' });
    await expectFound({ label: 'tier:a:b' }, plan, odd);
    await expectFound({ label: ['tier:a:b', `env:${ODD}`] }, odd);
    await expectFound({ decidedBy: 'admin' }, approved);
    await expectFound({ decidedBy: (await admin.getMe()).id }, approved);
    await expectFound({ since: plan.requestedAt, until: plan.requestedAt }, plan);
    await expectFound({ idPrefix: odd.id.slice(0, 10) }, odd);
    expect(idsOf(await lister.listTasks({ key: ODD }))).toEqual([odd.task.id]);
  });

  it('keep a cursor valid as gates arrive', async () => {
    const first = await lister.listGates({ limit: 2 });
    await lister.openGate(request());
    const second = await lister.listGates({ limit: 2, cursor: first.nextCursor });

    expect([idsOf(first), idsOf(second)]).toEqual([[approved.id, plan.id], [odd.id]]);
    expect(second.nextCursor).toBeNull();
  });

  it('answer odd input with a page or a problem, never a failure', async () => {
    const values = [
      '',
      '%00',
      'a:%00',
      '%ED%A0%80',
      '%ff',
      "'%3B--",
      '%5C',
      '-1',
      '0',
      '1e3',
      '9'.repeat(15),
      '9'.repeat(30),
      '0000-01-01T00:00:00Z',
      '9999-12-31T23:59:59.9999999-23:59',
      'x'.repeat(5000),
    ];
    const fields = {
      '/v1/gates':
        'cursor limit status agent taskId taskKey callId label decidedBy since until idPrefix __proto__',
      '/v1/tasks': 'cursor agent key hasGrants idPrefix',
      [`/v1/tasks/${odd.task.id}/messages`]: 'cursor after from',
      [`/v1/tasks/${odd.task.id}/events`]: 'cursor limit',
      [`/v1/gates/${approved.id}`]: 'wait',
      '/v1/people': 'cursor',
      '/v1/agents/default/policy': 'version',
      '/v1/agents/default/policy/versions': 'cursor',
    };
    const starts = [
      ...Object.entries(fields).flatMap(([path, names]) =>
        names.split(' ').map((name) => `${path}?${name}=`),
      ),
      '/v1/gates/',
      '/v1/tasks/',
    ];

    const failures = [];
    for (const start of starts) {
      const check = async (value) => {
        const { status, json } = await admin.http('GET', start + value);
        if (status !== 200 && !['invalid_request', 'not_found'].includes(json.code))
          failures.push(start + value);
      };
      await Promise.all(values.map(check));
    }
    expect(failures).toEqual([]);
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
         (body::jsonb || jsonb_build_object('type', $2::text, 'position', head.position::text, 'streamversion', 2))::text
       FROM gate.events, head WHERE stream = $1`,
      [`gate-${gate.id}`, 'holdpoint.gate.frozen.v1'],
    );
    return gate;
  }

  it('answers 503 and is left alone, while commands beside it go through', async () => {
    const { id } = await openFromTheFuture(await admin.newAgent());
    const neighbours = await Promise.all([1, 2, 3].map(() => agent.openGate(request())));

    const codes = await Promise.all(
      [{ id }, ...neighbours].map(({ id }) => codeOf(admin.decideGate(id, APPROVE))),
    );

    expect(codes).toEqual(['unavailable', 'ok', 'ok', 'ok']);
    const { status, json } = await admin.http('GET', `/v1/gates/${id}`);
    expect([status, json.detail]).toEqual([503, expect.stringContaining('newer Holdpoint')]);
    expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.frozen']);
  });

  it("does not hold up other gates' deadlines, leases or lists once it is due", async () => {
    await openFromTheFuture(await admin.newAgent(), { ...expiresIn(2), leaseSeconds: 1 });
    const expiring = await agent.openGate(request(expiresIn(2)));
    const leased = await agent.openGate(request({ leaseSeconds: 3 }));

    await eventually(async () => expect(await historyOf(stack, expiring.id)).toContain('gate.expired'));
    await eventually(async () => expect(await historyOf(stack, leased.id)).toContain('gate.withdrawn'));
    expect(await codeOf(agent.listGates())).toBe('ok');
  });
});

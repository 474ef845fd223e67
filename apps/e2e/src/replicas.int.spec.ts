import { eventually, freePort, ServerProgram, startSplitStack } from '@holdpoint/testing';
import {
  Admin,
  APPROVE,
  claimOf,
  codeOf,
  expiresIn,
  MAKE,
  REJECT,
  request,
  untilWoken,
  User,
} from './api.fixture';
import {
  clockPasses,
  eventsAbout,
  historyOf,
  logOf,
  runnerSeen,
  streamOf,
  tablesOf,
} from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, agent;

beforeAll(async () => {
  stack = await startSplitStack();
  await stack.review.stop();
  admin = new Admin(stack);
  agent = await admin.newAgent();
});
afterAll(() => stack?.stop());
// Whatever a test stopped is back for the next, also after a failure.
beforeEach(() => Promise.all([...stack.gates, stack.redaction, stack.timeout].map((each) => each.start())));

const fifty = (make) => Promise.all(Array.from({ length: 50 }, (_, index) => make(index)));
const count = (list, value) => list.filter((each) => each === value).length;

describe('two replicas of gate-service', () => {
  it('give one verdict to 50 racing deciders', async () => {
    const people = await fifty(async (index) => (await admin.newPerson()).at(stack.gates[index % 2]));
    const { id } = await agent.openGate(request());
    const decisionOf = (index) => (index % 4 < 2 ? APPROVE : REJECT);

    const answers = await fifty((index) =>
      people[index].http('POST', `/v1/gates/${id}/decision`, decisionOf(index)),
    );

    const { decision } = await admin.getGate(id);
    answers.forEach(({ status, json }, index) => {
      expect(status).toBe(decisionOf(index).verdict === decision.verdict ? 200 : 409);
      expect((json.gate ?? json).decision).toEqual(decision);
    });
    expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.decided']);
  });

  it('give one claim to 50 racing claimers', async () => {
    const { id } = await agent.openGate(request());
    await admin.decideGate(id, APPROVE);

    const codes = await fifty((index) => codeOf(agent.at(stack.gates[index % 2]).claimGate(id, claimOf())));

    expect([count(codes, 'ok'), count(codes, 'already_claimed')]).toEqual([1, 49]);
    expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.decided', 'gate.claimed']);
  });

  it('open one gate for 50 copies of a request, and let one of 50 racing turns wait', async () => {
    const open = (index, body) => agent.at(stack.gates[index % 2]).http('POST', '/v1/gates', body);
    const copy = request();
    const copies = await fifty((index) => open(index, copy));
    expect(copies.map(({ status }) => status).sort()).toEqual([...Array(49).fill(200), 201]);
    expect(new Set(copies.map(({ json }) => json.id)).size).toBe(1);

    const { task } = request();
    const turns = (await fifty((index) => open(index, request({ task })))).map(({ json }) => json.code);
    expect([count(turns, undefined), count(turns, 'task_busy')]).toEqual([1, 49]);
  });

  it('never act on what one remembers of a gate, a task or an agent that the other has changed', async () => {
    const runner = await admin.newAgent();
    const elsewhere = admin.at(stack.gates[1]);
    // Two commits in a row, after which the first replica counts on its memory.
    const approved = async () => admin.decideGate((await runner.openGate(request())).id, APPROVE);

    const claimed = await approved();
    await runner.at(stack.gates[1]).claimGate(claimed.id, claimOf());
    expect(await codeOf(runner.claimGate(claimed.id, claimOf()))).toBe('already_claimed');

    const { task } = await approved();
    await elsewhere.stopTask(task.id);
    expect(await codeOf(runner.openGate(request({ task: { key: task.key } })))).toBe('task_stopped');

    await approved();
    await elsewhere.changeAgent(runner.name, { labels: { tier: 'prod' } });
    expect((await runner.openGate(request())).labels).toEqual({ tier: 'prod' });
  });

  // The rounds share one time limit, which the slow sweep and the token cache's lifetime could not meet.
  const ROUNDS = 8;

  it('wake a wait on one with a decision on the other', async () => {
    const wait = untilWoken();
    for (let round = 0; round < ROUNDS; round++) {
      const { id } = await agent.openGate(request());
      const waiting = agent.at(stack.gates[1]).getGate(id, wait);
      await runnerSeen(admin, id);

      await admin.decideGate(id, { ...REJECT, note: 'Not today' });

      expect(await waiting).toMatchObject({ status: 'rejected', decision: { note: 'Not today' } });
    }
  });

  it('both refuse a token that one of them revoked', async () => {
    const { signal } = untilWoken();
    for (let round = 0; round < ROUNDS; round++) {
      const { id, token } = await admin.issueToken({ holder: { type: 'agent', name: agent.name } });
      const codeAt = ({ url }) => codeOf(new User(url, token, agent.name).getMe({ signal }));
      expect(await Promise.all(stack.gates.map(codeAt))).toEqual(['ok', 'ok']);

      await admin.revokeToken(id);

      expect(await codeAt(stack.gates[0])).toBe('unauthenticated');
      await eventually(async () => expect(await codeAt(stack.gates[1])).toBe('unauthenticated'));
    }
    expect(await codeOf(agent.at(stack.gates[1]).getMe())).toBe('ok');
  });
});

describe('a replica with another digest key and a low rate limit', () => {
  let odd;

  beforeAll(async () => {
    const port = await freePort();
    const env = {
      DATABASE_URL: stack.databaseUrl,
      NATS_URL: stack.broker.url,
      HOLDPOINT_DIGEST_KEYS: 'another-key-'.repeat(4),
      HOLDPOINT_RATE_LIMIT: '2',
    };
    odd = new ServerProgram(['serve', 'gate-service', '--port', `${port}`], env, `http://127.0.0.1:${port}`);
    await odd.start();
  });
  afterAll(() => odd?.stop());

  it('answers 503, never call_changed, and leaves the approval claimable', async () => {
    const body = request();
    const { id } = await agent.openGate(body);
    await admin.decideGate(id, APPROVE);

    expect(await codeOf(agent.at(odd).openGate(body))).toBe('unavailable');
    expect(await codeOf(agent.at(odd).claimGate(id, claimOf()))).toBe('unavailable');
    expect(await agent.claimGate(id, claimOf())).toMatchObject({ status: 'claimed' });
  });

  it('tells only the caller who is too fast to wait, and serves them again later', async () => {
    const [fast, calm] = [(await admin.newAgent()).at(odd), (await admin.newAgent()).at(odd)];

    const answers = await fifty(() => fast.http('GET', '/v1/me'));

    const limited = answers.find(({ status }) => status === 429);
    expect(limited.json).toMatchObject({
      code: 'rate_limited',
      detail: expect.stringContaining('2 requests'),
    });
    expect(limited.headers.get('retry-after')).toBe('1');
    expect(await codeOf(calm.getMe())).toBe('ok');
    await eventually(() => fast.getMe());
  });
});

describe('when gate-service is killed', () => {
  it('a runner waits through it and acts once, and the downtime is not held against a lease', async () => {
    const leaseSeconds = 3;
    await stack.gates[1].stop();
    const action = jest.fn(() => 'done');
    const onRetry = jest.fn();
    const onPending = jest.fn();
    const guarded = agent.guard(MAKE, action, { onPending, onRetry });
    const id = await eventually(() => onPending.mock.calls[0][0].id);
    await runnerSeen(admin, id);
    const leased = await agent.openGate(request({ leaseSeconds }));

    await stack.gates[0].stop('SIGKILL');
    await clockPasses(stack, Date.parse(leased.requestedAt) + (leaseSeconds + 1) * 1000);
    await stack.gates[0].start();

    expect(await agent.getGate(leased.id, { waitSeconds: 2 })).toMatchObject({ status: 'pending' });
    expect(onRetry).toHaveBeenCalled();
    expect(action).not.toHaveBeenCalled();
    await admin.decideGate(id, APPROVE);
    expect(await guarded).toBe('done');
    expect(action).toHaveBeenCalledTimes(1);
    expect(await historyOf(stack, id)).toEqual([
      'gate.requested',
      'gate.decided',
      'gate.claimed',
      'gate.completed',
    ]);
    await agent.withdrawGate(leased.id);
  });
});

describe('timeout-service', () => {
  const hasEnded = (id, ending) =>
    eventually(async () => expect((await eventsAbout(stack, id)).at(-1)).toMatchObject(ending));
  const EXPIRED = { type: 'holdpoint.gate.expired.v1' };
  const UNCLAIMED = { data: { withdrawal: { reason: 'unclaimed' } } };
  let hasty;

  beforeAll(async () => {
    hasty = await admin.newAgent({ claimWithinSeconds: 1, interactive: { default: 'allow', rules: [] } });
  });

  it('expires a gate and withdraws an unclaimed approval that nobody reads', async () => {
    const pending = await agent.openGate(request(expiresIn(1)));
    const approved = await hasty.openGate(request());

    await hasEnded(pending.id, EXPIRED);
    await hasEnded(approved.id, UNCLAIMED);
  });

  it('is not needed to refuse a late approval or claim, and catches up after a kill', async () => {
    const before = await agent.openGate(request(expiresIn(4)));
    await eventually(async () => expect(JSON.stringify(await timers())).toContain(before.id));
    await stack.timeout.stop('SIGKILL');
    const [late, during] = await Promise.all([1, 2].map(() => agent.openGate(request(expiresIn(1)))));
    const [lateClaim, unread] = [await hasty.openGate(request()), await hasty.openGate(request())];
    await clockPasses(stack, unread.claimBy);
    expect(await historyOf(stack, late.id)).toEqual(['gate.requested']);

    await expect(admin.decideGate(late.id, APPROVE)).rejects.toMatchObject({
      code: 'already_settled',
      gate: { status: 'expired', decision: null },
    });
    await expect(hasty.claimGate(lateClaim.id, claimOf())).rejects.toMatchObject({
      code: 'not_approved',
      gate: { withdrawal: { reason: 'unclaimed' } },
    });

    await stack.timeout.start();
    await hasEnded(before.id, EXPIRED);
    await hasEnded(during.id, EXPIRED);
    await hasEnded(unread.id, UNCLAIMED);
  });

  const timers = async () =>
    Object.entries(await tablesOf(stack)).filter(([name]) => !name.startsWith('gate.'));
});

describe('with redaction-service down', () => {
  it('whatever carries text gets 503 and nothing is stored, while a bare verdict still counts', async () => {
    const { id, task } = await agent.openGate(request());
    await stack.redaction.stop('SIGKILL');
    const log = await logOf(stack);
    const body = request();

    for (const answer of [
      await agent.http('POST', '/v1/gates', body),
      await admin.http('POST', `/v1/gates/${id}/decision`, { ...APPROVE, note: 'Fine' }),
      await admin.http('POST', `/v1/tasks/${task.id}/messages`, { text: 'Hello' }),
    ]) {
      expect(answer).toMatchObject({ status: 503, json: { code: 'unavailable' } });
      expect(answer.json.detail).toContain('redaction-service');
      expect(answer.headers.get('retry-after')).toBe('1');
    }

    expect(await logOf(stack)).toEqual(log);
    expect(JSON.stringify(await tablesOf(stack))).not.toContain(body.task.key);
    expect(await admin.decideGate(id, REJECT)).toMatchObject({ status: 'rejected' });
    await stack.redaction.start();
    expect((await agent.http('POST', '/v1/gates', body)).status).toBe(201);
  });
});

describe('with the broker down', () => {
  it('a wait on a gate that was just opened finds the decision of the other replica', async () => {
    const { id } = await agent.openGate(request());
    await stack.broker.stop();
    try {
      await admin.at(stack.gates[1]).decideGate(id, REJECT);
      expect(await agent.getGate(id, untilWoken())).toMatchObject({ status: 'rejected' });
    } finally {
      await stack.broker.start();
    }
    await eventually(() => agent.openGate(request()));
  });
});

describe("when the broker's store is wiped", () => {
  it('the stream comes back with the bytes of the log, and timers fire again', async () => {
    const { id } = await agent.openGate(request({ intent: 'NUL \0, a lone \ud800 and 💥' }));
    await stack.broker.stop();
    await admin.decideGate(id, APPROVE);

    await stack.broker.wipe();

    const body = request(expiresIn(1));
    const expiring = await eventually(() => agent.openGate(body));
    await eventually(async () => expect(await historyOf(stack, expiring.id)).toContain('gate.expired'), {
      timeoutMs: 60_000,
    });
    const log = await logOf(stack);
    await eventually(async () => expect(await streamOf(stack.broker.url)).toEqual(log));
    expect(log.map((text) => JSON.parse(text).position)).toEqual(log.map((_, index) => `${index + 1}`));
  });
});

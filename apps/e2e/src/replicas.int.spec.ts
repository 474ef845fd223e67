import { eventually, freePort, ServerProgram, startSplitStack } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, codeOf, REJECT, request, untilWoken, User } from './api.fixture';
import { historyOf, runnerSeen } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, agent;

beforeAll(async () => {
  stack = await startSplitStack();
  await stack.review.stop();
  admin = new Admin(stack);
  agent = await admin.newAgent();
});
afterAll(() => stack?.stop());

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

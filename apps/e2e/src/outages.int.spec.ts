import { eventually, startSplitStack } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, expiresIn, MAKE, REJECT, request, untilWoken } from './api.fixture';
import {
  clockPasses,
  eventsAbout,
  historyOf,
  logOf,
  runnerSeen,
  sql,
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

  it('clears the timer of a workspace that is gone', async () => {
    await sql(stack, `INSERT INTO timeout.timers VALUES ('gone', 'orphan', 1, now(), now())`);

    await eventually(async () =>
      expect(await sql(stack, `SELECT due_at FROM timeout.timers WHERE workspace = 'gone'`)).toEqual([
        { due_at: null },
      ]),
    );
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

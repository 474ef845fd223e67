import {
  AlreadyClaimedError,
  CallChangedError,
  ExactNumber,
  ExpiredError,
  Holdpoint,
  NotClaimableError,
  RejectedError,
  TaskStoppedError,
  WithdrawnError,
} from '@holdpoint/client';
import { eventually, startStack, tcpProxy } from '@holdpoint/testing';
import { fewRequestsSuite } from './few-requests.fixture';

const PAY = { kind: 'tool', name: 'pay', args: { n: 5 } };
const LARGE = { ...PAY, args: { text: 'word '.repeat(2000) } };
let stack, admin, agent, proxy;

const asAgent = (options) => new Holdpoint({ url: stack.url, token: stack.agentToken, ...options });
const approve = (gate) => admin.decideGate(gate.id, { verdict: 'approve' });
const gateOf = async (callId) => (await admin.listGates({ callId })).items[0];
const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

/** A client whose requests reach the real server, but which loses the replies that `lose` picks. */
const lossy = (lose, options?) =>
  asAgent({
    ...options,
    fetch: async (url, init) => {
      const response = await fetch(url, init);
      if (!(await lose(`${init.method} ${new URL(url).pathname.split('/').at(-1)}`, init))) return response;
      await response.arrayBuffer();
      throw new TypeError('fetch failed');
    },
  });

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  agent = asAgent();
});
beforeEach(async () => void (proxy = await tcpProxy(Number(new URL(stack.url).port))));
afterEach(() => proxy.close());
afterAll(() => stack?.stop());

describe('guard', () => {
  test('runs the very call that was approved, to the last digit, whatever the caller changes later', async () => {
    const ask = { kind: 'tool', name: 'pay', args: { n: 5, account: 2n ** 63n + 1n } };
    const running = agent.guard(ask, ({ args }) => args, { callId: 'snapshot', onPending: approve });
    ask.args.n = 999;
    expect(await running).toEqual({ n: 5, account: 2n ** 63n + 1n });
    const gate = await gateOf('snapshot');
    expect(gate.ask.args).toEqual({ n: 5, account: new ExactNumber('9223372036854775809') });
    expect(gate.claim.outcome.result).toBe('succeeded');
    expect((await admin.getTask(gate.task.id)).status).toBe('ended');
  });

  describe('with a counter-offer', () => {
    const offering = (suggest) => (gate) => admin.decideGate(gate.id, { verdict: 'reject', suggest });
    const run = ({ args }) => args;

    test('runs the offered call when told to, once, and in a task that it then ends', async () => {
      const ask = { ...PAY, args: { n: 5, account: 2n ** 63n, password: 'hunter2hunter2' } };
      const options = { callId: 'offered', takeOffer: true, onPending: offering({ n: 3 }) };
      const flaky = lossy((what, { body }) => what === 'POST gates' && body.includes('revises') && !lost++);
      let lost = 0;
      expect(await flaky.guard(ask, run, options)).toEqual({ ...ask.args, n: 3 });
      expect((await admin.getTask((await gateOf('offered')).task.id)).status).toBe('ended');
      await expect(agent.guard(ask, run, options)).rejects.toThrow(AlreadyClaimedError);
      expect(lost).toBeGreaterThan(1);
    });

    test.each([
      ['it is not told to', undefined, { n: 3 }],
      ['it changes a type', true, { n: '3' }],
      ['it removes an argument', true, { n: null }],
      ['the caller declines', ({ n }) => n < 3, { n: 3 }],
    ])('runs nothing if %s', async (_, takeOffer, suggest) => {
      const error = await failureOf(agent.guard(PAY, run, { takeOffer, onPending: offering(suggest) }));
      expect(error).toMatchObject({
        code: 'rejected',
        suggest,
        message: expect.stringContaining(JSON.stringify(suggest)),
      });
    });

    test('refuses an action that would not see the change', async () => {
      await expect(agent.guard(PAY, () => 5, { takeOffer: true })).rejects.toThrow('must read them');
    });

    test('knows which of two offers a later call takes up, and that a second such call takes none', async () => {
      const pay = (to, n, onPending) =>
        agent.guard({ ...PAY, args: { to, sum: { n, pin: 'PASSWORD=hunter2hunter2' } } }, run, {
          task: 'two',
          onPending,
        });
      const reject = (gate) => admin.decideGate(gate.id, { verdict: 'reject' });
      for (const to of ['ana', 'ben']) await failureOf(pay(to, 9, offering({ sum: { n: 3 } })));
      for (const to of ['ana', 'ben']) expect((await pay(to, 3, reject)).to).toBe(to);
      await expect(pay('ana', 3, reject)).rejects.toThrow(RejectedError);
    });
  });

  test('a claim for another call is refused and logged, and the approval is gone', async () => {
    const { id } = await approve(await agent.openGate({ task: { key: 'swap' }, callId: 'swap', ask: PAY }));
    const claim = { claimKey: 'k'.repeat(16), ask: { ...PAY, args: { n: 999 } } };
    await expect(agent.claimGate(id, claim)).rejects.toMatchObject({ code: 'call_changed' });
    expect((await admin.listGateEvents(id)).items[0].data.withdrawal.reason).toBe('call_changed');
    const action = jest.fn();
    await expect(agent.guard(PAY, action, { task: 'swap', callId: 'swap' })).rejects.toThrow(
      CallChangedError,
    );
    expect(action).not.toHaveBeenCalled();
  });

  test('the same call id runs once, guarded side by side or again later', async () => {
    const action = jest.fn();
    const once = (ask = PAY) => agent.guard(ask, action, { callId: 'twice', onPending: approve });
    const results = await Promise.allSettled([once(), once(), once()]);
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual([
      'already_claimed',
      'already_claimed',
      undefined,
    ]);
    await expect(once()).rejects.toThrow(AlreadyClaimedError);
    await expect(once({ ...PAY, args: { n: 6 } })).rejects.toThrow(CallChangedError);
    expect(action).toHaveBeenCalledTimes(1);
  });

  test.each([
    [
      RejectedError,
      /rejected by admin.*Note: why/,
      { onPending: ({ id }) => admin.decideGate(id, { verdict: 'reject', note: 'why' }) },
    ],
    [ExpiredError, /^(?!.*(reject|refus|deni)).*expired/, { timeout: { mode: 'expire', seconds: 1 } }],
    [
      WithdrawnError,
      /gave it up.*Note: why/,
      { onPending: ({ id }) => agent.withdrawGate(id, { note: 'why' }) },
    ],
    [
      TaskStoppedError,
      /stopped by admin.*Note: why/,
      { onPending: ({ task }) => admin.stopTask(task.id, { note: 'why' }) },
    ],
    [
      NotClaimableError,
      /only records a verdict/,
      { safetyHold: { reason: 'Odd', enforcement: 'stopped' }, onPending: approve },
    ],
    [RejectedError, /rejected by policy/, { task: { unattended: true } }],
  ])('%p carries its gate and says why, and the action does not run', async (type, message, options) => {
    const action = jest.fn();
    const error = await failureOf(agent.guard(PAY, action, options));
    expect(error).toBeInstanceOf(type);
    expect(error).toMatchObject({ message: expect.stringMatching(message), gate: { ask: PAY, claim: null } });
    expect(action).not.toHaveBeenCalled();
  });

  test('joins a turn that is busy', async () => {
    await agent.openGate({ task: { key: 'busy' }, callId: 'first', ask: PAY });
    expect(await agent.guard(PAY, () => 'ran', { task: 'busy', onPending: approve })).toBe('ran');
  });

  test("throws the action's own error, and reports it cut to the limit", async () => {
    const error = new Error('word '.repeat(5000));
    expect(
      await failureOf(agent.guard(PAY, () => Promise.reject(error), { callId: 'long', onPending: approve })),
    ).toBe(error);
    expect((await gateOf('long')).claim.outcome).toMatchObject({
      result: 'failed',
      summary: expect.stringMatching(/word … \(cut\)$/),
    });
  });

  test('runs once though the first reply to every request is lost', async () => {
    const [lost, claims, action] = [new Set(), [], jest.fn(() => 'ran')];
    const client = lossy((request, { body }) => {
      if (request === 'POST claim') claims.push(JSON.parse(body).claimKey);
      return !lost.has(request) && lost.add(request);
    });
    expect(await client.guard(PAY, action, { callId: 'lossy', onPending: approve })).toBe('ran');
    expect(action).toHaveBeenCalledTimes(1);
    expect(claims).toEqual([claims[0], claims[0]]);
    expect((await admin.listGates({ callId: 'lossy' })).items).toMatchObject([
      { claim: { outcome: { result: 'succeeded' } } },
    ]);
  });

  fewRequestsSuite(() => ({ admin, approve, gateOf, lossy }));

  test('gets past a connection that has gone quiet', async () => {
    const client = asAgent({ url: `http://127.0.0.1:${proxy.port}`, requestTimeoutSeconds: 0.5 });
    const [onRetry, onRecover] = [jest.fn(() => proxy.heal()), jest.fn()];
    proxy.stall();
    expect(await client.guard(PAY, () => 'ran', { onPending: approve, onRetry, onRecover })).toBe('ran');
    expect(onRetry.mock.calls[0][0].error.reason).toBe('no answer in 0.5 s');
    expect(onRecover).toHaveBeenCalled();
  });

  test('keeps the result when the outcome cannot be reported', async () => {
    const client = asAgent({ url: `http://127.0.0.1:${proxy.port}` });
    const onUnreported = jest.fn();
    const action = () => (proxy.cut(), 'ran');
    const options = {
      task: 'unreported',
      callId: 'unreported',
      onPending: approve,
      reportSeconds: 0.3,
      onUnreported,
    };
    expect(await client.guard(PAY, action, options)).toBe('ran');
    expect(onUnreported).toHaveBeenCalledTimes(1);
    expect(await gateOf('unreported')).toMatchObject({ status: 'claimed', claim: { outcome: null } });
  });

  const withdrawn = { status: 'withdrawn', withdrawal: { reason: 'agent_ended' } };
  const failed = { status: 'claimed', claim: { outcome: { result: 'failed' } } };
  test.each([
    ['as it opens', /^POST gates/, false, withdrawn],
    ["when the open's reply is lost", /^POST gates/, true, withdrawn],
    ['as the approval of a large ask arrives', /^GET/, false, withdrawn, LARGE],
    ['between the claim and the run', /^POST claim/, false, failed],
    ["when the claim's reply is lost", /^POST claim/, true, failed],
  ])(
    'an abort %s runs nothing, and leaves nothing open',
    async (callId, pattern, isLost, ending, ask = PAY) => {
      const [controller, action, reason] = [new AbortController(), jest.fn(), new Error('Enough')];
      const client = lossy((request) => {
        if (controller.signal.aborted || !pattern.test(request)) return false;
        controller.abort(reason);
        return isLost;
      });
      const options = { task: callId, callId, signal: controller.signal, onPending: approve };
      expect(await failureOf(client.guard(ask, action, options))).toBe(reason);
      expect(action).not.toHaveBeenCalled();
      expect(await gateOf(callId)).toMatchObject(ending);
    },
  );
});

test('ask returns the settled gate, whatever the verdict', async () => {
  const question = { kind: 'question', questions: [{ id: 'q', text: 'Where?' }] };
  const deciding = (decision) => ({ onPending: ({ id }) => admin.decideGate(id, decision) });
  expect(
    (await agent.ask(question, deciding({ verdict: 'approve', answers: { q: ['East'] } }))).decision.answers,
  ).toEqual({ q: ['East'] });
  expect((await agent.ask({ kind: 'plan', text: 'Read' }, deciding({ verdict: 'reject' }))).status).toBe(
    'rejected',
  );
});

test('a listing is a page when awaited, and every page when iterated', async () => {
  for (const callId of 'abcde')
    await agent.openGate({ task: { key: 'pages' }, callId, turn: 'one', ask: PAY });
  const listing = agent.listGates({ taskKey: 'pages', limit: 2 });
  expect((await listing).items).toHaveLength(2);
  let callIds = '';
  for await (const { callId } of listing) callIds += callId;
  expect(callIds).toBe('edcba');
});

test('the feed misses and repeats nothing across an outage', async () => {
  const watcher = new Holdpoint({ url: `http://127.0.0.1:${proxy.port}`, token: stack.adminToken });
  const task = await agent.startTask({ key: 'feed' });
  const [stop, texts, onConnect] = [new AbortController(), [], jest.fn()];
  const following = (async () => {
    for await (const { data } of watcher.events({ taskId: task.id, signal: stop.signal, onConnect }))
      texts.push(data.message?.text);
  })();
  await eventually(() => expect(onConnect).toHaveBeenCalled());
  await admin.sendMessage(task.id, { text: 'before' });
  await eventually(() => expect(texts).toEqual(['before']));
  proxy.cut();
  await admin.sendMessage(task.id, { text: 'during' });
  proxy.heal();
  await admin.sendMessage(task.id, { text: 'after' });
  await eventually(() => expect(texts).toEqual(['before', 'during', 'after']));
  stop.abort();
  await following;
  expect(onConnect).toHaveBeenCalledTimes(2);
});

import { Holdpoint } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import {
  APPROVE,
  bash,
  claimOf,
  codeOf,
  expiresIn,
  REJECT,
  request,
  rules,
  untilWoken,
} from '@holdpoint/testing/api';

const DONE = { result: 'succeeded' };

export function claimsSuite(stack) {
  let admin, database, agent, allowed;
  beforeAll(async () => {
    ({ admin, database } = stack());
    [agent, allowed] = [
      await admin.newAgent(),
      await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow' })),
    ];
  });

  const isWaitedOn = async (id) =>
    (
      await database.query('SELECT FROM gate.presence WHERE gate = $1 AND seen_until > clock_timestamp()', [
        id,
      ])
    ).rowCount > 0;
  const refusalOf = (call) => call.catch((error) => error);

  /** A gate, and the answer to a claim that is waiting on it. */
  async function waiting(runner = agent, options = untilWoken(), claim = claimOf()) {
    const gate = await runner.openGate(request());
    const answer = refusalOf(runner.claimGate(gate.id, claim, options));
    await eventually(async () => expect(await isWaitedOn(gate.id)).toBe(true));
    return { ...gate, answer };
  }

  describe('a claim that waits', () => {
    test('is made when the gate is approved, and the approver hears of their own verdict', async () => {
      const claim = claimOf();
      const { id, answer } = await waiting(agent, untilWoken(), claim);
      expect(await admin.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
      const { decision, claim: made } = await answer;
      // The time is the transaction's.
      expect(made.at).toBe(decision.at);
      expect(await agent.claimGate(id, claim, untilWoken())).toMatchObject({ status: 'claimed' });
      expect(await codeOf(agent.claimGate(id, claimOf(), untilWoken()))).toBe('already_claimed');
    });

    test("is logged in its runner's trace, not in the approver's", async () => {
      const traceId = 'ab'.repeat(16);
      const headers = { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` };
      const { id } = await waiting(new Holdpoint({ url: agent.url, token: agent.token, headers }));
      await admin.decideGate(id, APPROVE);
      const [claimed, decided] = (await admin.listGateEvents(id)).items;
      expect(claimed).toMatchObject({
        type: 'holdpoint.gate.claimed.v1',
        traceparent: expect.stringContaining(traceId),
      });
      expect(decided.traceparent).not.toContain(traceId);
    });

    test('goes to the newest of several, since a runner may have died unnoticed', async () => {
      const { id, answer } = await waiting();
      const restarted = agent.claimGate(id, claimOf(), { ...untilWoken(), waitSeconds: 50 });
      for (let read = 0; read < 2; read++) await agent.getGate(id);
      await admin.decideGate(id, APPROVE);
      expect([(await answer).code, (await restarted).status]).toEqual(['already_claimed', 'claimed']);
    });

    test('is refused with the gate when its time is up, at a rejection and at the deadline', async () => {
      const refused = (status) => ({ code: 'not_approved', gate: { status } });
      const { id, answer } = await waiting();
      expect(await refusalOf(agent.claimGate(id, claimOf(), { waitSeconds: 0.01 }))).toMatchObject(
        refused('pending'),
      );
      await admin.decideGate(id, REJECT);
      expect(await answer).toMatchObject(refused('rejected'));
      const brief = await agent.openGate(request(expiresIn(1)));
      expect(await refusalOf(agent.claimGate(brief.id, claimOf(), untilWoken()))).toMatchObject(
        refused('expired'),
      );
    });

    test('does not wait for what cannot be claimed', async () => {
      const ask = { kind: 'plan', text: 'Read' };
      const { id } = await agent.openGate(request({ ask }));
      expect((await refusalOf(agent.claimGate(id, claimOf(ask), untilWoken()))).message).toContain(
        'cannot be claimed',
      );
    });

    test('withdraws the approval if it has another ask', async () => {
      const { id, answer } = await waiting(agent, untilWoken(), claimOf(bash('make all')));
      await admin.decideGate(id, APPROVE);
      expect(await answer).toMatchObject({ code: 'call_changed', gate: { status: 'withdrawn' } });
    });

    test('spends nothing once its runner has gone', async () => {
      const runner = new AbortController();
      const { id } = await waiting(agent, { waitSeconds: 60, signal: runner.signal });
      runner.abort();
      await eventually(async () => expect(await isWaitedOn(id)).toBe(false));
      await admin.decideGate(id, APPROVE);
      expect(await codeOf(agent.claimGate(id, claimOf()))).toBe('ok');
    });

    test('nor if its runner goes while it waits for the lock', async () => {
      const { id } = await admin.decideGate((await agent.openGate(request())).id, APPROVE);
      const runner = new AbortController();
      await database.query('BEGIN; SELECT FROM gate.workspaces FOR UPDATE');
      try {
        const answer = refusalOf(agent.claimGate(id, claimOf(), { waitSeconds: 60, signal: runner.signal }));
        const blocked =
          'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))';
        await eventually(async () => expect((await database.query(blocked)).rowCount).toBe(1));
        runner.abort();
        await answer;
        // By the second answer, the server has seen the connection close.
        for (let read = 0; read < 2; read++) await agent.getGate(id);
      } finally {
        await database.query('ROLLBACK');
      }
      expect(await codeOf(agent.claimGate(id, claimOf()))).toBe('ok');
    });

    test('spends nothing with a token that was revoked meanwhile', async () => {
      const runner = await admin.newAgent();
      const { id, answer } = await waiting(runner);
      const tokens = (await admin.listTokens()).items;
      await admin.revokeToken(tokens[0].id);
      await admin.decideGate(id, APPROVE);
      expect(await answer).toMatchObject({ code: 'unauthenticated', gate: null });
      expect(await admin.getGate(id)).toMatchObject({ status: 'approved' });
    });
  });

  test('an outcome finds its gate by the raw task key and call id, among those of its own agent', async () => {
    const body = request({ task: { key: 'PASSWORD=hunter2hunter2' } });
    const { id } = await allowed.openGate({ ...body, ...claimOf() });
    const outcome = { taskKey: body.task.key, callId: body.callId, ...DONE };
    expect(await codeOf(agent.reportCallOutcome(outcome))).toBe('not_found');
    expect(await codeOf(allowed.reportCallOutcome({ ...outcome, callId: 'other' }))).toBe('not_found');
    expect(await allowed.reportCallOutcome(outcome)).toMatchObject({ id, claim: { outcome: DONE } });
  });

  test("people's messages ride on every answer, and again until the runner says that it has them", async () => {
    const body = { ...request(), ...claimOf() };
    const task = await allowed.startTask(body.task);
    const say = async (who, text) => (await who.sendMessage(task.id, { text })).id;
    const textsOf = ({ messages }) => messages?.map(({ text }) => text);
    const [first, own] = [await say(admin, 'one'), await say(allowed, 'Anyone?'), await say(admin, 'two')];

    for (let sent = 0; sent < 2; sent++)
      expect(textsOf(await allowed.openGate(body, { messagesAfter: '' }))).toEqual(['one', 'two']);
    const { id, messages } = await allowed.openGate(body, { messagesAfter: first });
    expect(textsOf({ messages })).toEqual(['two']);
    expect(textsOf(await allowed.getGate(id, { messagesAfter: own }))).toEqual(['two']);
    expect(
      textsOf((await refusalOf(allowed.claimGate(id, claimOf(), { messagesAfter: first }))).gate),
    ).toEqual(['two']);
    expect(textsOf(await allowed.reportOutcome(id, DONE, { messagesAfter: messages[0].id }))).toEqual([]);
    expect(textsOf(await allowed.getGate(id))).toBeUndefined();

    for (let count = 0; count < 20; count++) await say(admin, 'more');
    const page = (await allowed.getGate(id, { messagesAfter: first })).messages;
    expect(page).toHaveLength(20);
    expect(textsOf(await allowed.getGate(id, { messagesAfter: page.at(-1).id }))).toEqual(['more']);
  });
}

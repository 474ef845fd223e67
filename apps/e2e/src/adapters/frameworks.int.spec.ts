import { Holdpoint } from '@holdpoint/client';
import { eventually, freePort, startStack } from '@holdpoint/testing';
import { Runner } from './runner.fixture';
import { POLICY, Story } from './story.fixture';

const AI = ['ai:ai', 'ai:ai6'];
const AI_UI = ['ai:ai-ui', 'ai:ai6-ui'];
const LANGCHAIN = ['langchain:agent', 'langchain:graph'];
const ALL = [...AI, ...AI_UI, 'openai-agents', ...LANGCHAIN];
const REFUSAL = /reject|denied|refus|declin|not approved|mistake|try again/i;
const paid = (...amounts) => amounts.map((amount) => ({ amount, currency: 'EUR' }));
const said = (text) => expect.stringContaining(text);
const world = {};

beforeAll(async () => {
  Object.assign(world, { first: new Runner(), second: new Runner() });
  const stack = (world.stack = await startStack());
  await new Holdpoint({ url: stack.url, token: stack.adminToken }).savePolicy('default', {
    interactive: POLICY,
  });
});
afterAll(() => Promise.all(Object.values(world).map((each) => each.stop())));

describe.each(ALL)('%s, waiting in place', (framework) => {
  const story = (amounts, fields) => new Story(world, framework, amounts, fields);

  it('runs an approved call with its parsed arguments, under a lease, and a replay does not', async () => {
    const run = story([50]);
    const running = run.start();
    expect(await run.gate()).toMatchObject({
      status: 'pending',
      intent: 'Pay 50',
      ask: { name: 'pay', args: paid(50)[0] },
      leaseSeconds: 60,
    });
    await run.decide('approve');

    expect(await running).toMatchObject({ ran: paid(50), told: { a: said('Paid 50 EUR.') }, saved: null });
    expect((await run.gate()).claim.outcome.result).toBe('succeeded');
    expect(await run.start()).toMatchObject({ ran: [], told: { a: said('already used') } });
  });

  it('takes parallel calls in one turn, decided in reverse order, and passes on each note', async () => {
    const run = story([50, 60, 70], { tool: 'object' });
    const running = run.start();
    await Promise.all(['a', 'b', 'c'].map((callId) => run.gate(callId)));
    expect(await run.turn()).toEqual({ status: 'waiting', callIds: ['a', 'b', 'c'] });
    await run.decide('approve', { callId: 'c', note: 'Only this once.' });
    await eventually(async () => expect((await run.gate('c')).claim.outcome).not.toBeNull());
    await run.decide('reject', { callId: 'b', note: 'Send a voucher.' });
    await run.decide('approve');

    const { ran, told } = await running;
    expect(ran).toEqual(paid(70, 50));
    expect(told.b).toMatch(/rejected by admin.*Send a voucher/);
    expect(told.c).toMatch(/Paid 70.*Only this once/s);
  });

  it('takes an offer that fits its schema and says so, and passes on one that does not', async () => {
    const run = story([50, 60], { options: { takeOffer: true } });
    const running = run.start();
    await run.decide('reject', { suggest: { amount: 20 }, note: 'Half is ours.' });
    await run.decide('reject', { callId: 'b', suggest: { currency: null } });

    const { ran, told } = await running;
    expect(ran).toEqual(paid(20));
    expect(told.a).toMatch(/Paid 20 EUR.*admin changed this call.*amount.*20.*Half is ours/s);
    expect(told.b).toMatch(/was not run.*suggest these changes.*currency/);
  });

  it('withdraws the gate when the run is aborted', async () => {
    const run = story([50]);
    const running = run.start();
    await run.gate();
    running.abort();

    expect((await running).ran).toEqual([]);
    await eventually(async () => expect((await run.gate()).withdrawal?.reason).toBe('agent_ended'));
  });

  it("reports the tool's own failure", async () => {
    const run = story([-5]);
    const running = run.start();
    await run.decide('approve');

    expect((await running).ran).toEqual(paid(-5));
    expect((await run.gate()).claim.outcome).toMatchObject({
      result: 'failed',
      summary: said('The bank said no.'),
    });
  });
});

describe.each(ALL)('%s, parked and resumed in another process', (framework) => {
  const story = (amounts, fields) => new Story(world, framework, amounts, fields);

  it("holds its claim across a schema's default, takes no lease, and runs once however often it is restored", async () => {
    const run = story([50]);
    const saved = await run.park();
    expect(await run.gate()).toMatchObject({
      status: 'pending',
      ask: { args: paid(50)[0] },
      leaseSeconds: null,
    });
    expect(await run.resume(saved)).toMatchObject({ isWaiting: true, ran: [] });
    await run.decide('approve');

    const racing = await Promise.all([run.resume(saved), run.resume(saved)]);
    expect(racing.flatMap(({ ran }) => ran)).toEqual(paid(50));
    expect(racing.map(({ told }) => told.a)).toEqual(
      expect.arrayContaining([said('Paid 50'), said('already used')]),
    );
    expect(await run.resume(saved)).toMatchObject({
      ran: [],
      told: { a: said('It succeeded then') },
      saved: null,
    });
  });

  it('takes an offer when it resumes, once', async () => {
    const run = story([50], { options: { takeOffer: true } });
    const saved = await run.park();
    await run.decide('reject', { suggest: { amount: 20 } });

    expect(await run.resume(saved)).toMatchObject({ ran: paid(20), told: { a: said('changed this call') } });
    expect(await run.resume(saved)).toMatchObject({ ran: [], told: { a: said('already used') } });
  });

  it('waits for a whole turn, decided in reverse order, and loses no result of a call that policy allowed', async () => {
    const run = story([50, 60, 1]);
    const saved = await run.park();
    expect(await run.turn()).toEqual({ status: 'waiting', callIds: ['a', 'b'] });
    await run.decide('reject', { callId: 'b', note: 'Send a voucher.' });
    expect((await run.resume(saved)).isWaiting).toBe(true);
    const resuming = run.resume(saved, { waitSeconds: 50 });
    await run.decide('approve', { note: 'Only this once.' });

    const { ran, told } = await resuming;
    expect(ran.filter(({ amount }) => amount > 1)).toEqual(paid(50));
    expect(told).toEqual({
      a: expect.stringMatching(/Paid 50.*Only this once/s),
      b: expect.stringMatching(/rejected by admin.*Send a voucher/),
      c: said('Paid 1 EUR.'),
    });
  });

  it('parks a second time in one run', async () => {
    const run = story([], {
      rounds: [[{ id: 'a', args: { amount: 50 } }], [{ id: 'b', args: { amount: 60 } }]],
    });
    const first = await run.park();
    await run.decide('approve');
    const { saved, ran } = await run.resume(first);
    await run.decide('approve', { callId: 'b' });

    expect(ran).toEqual(paid(50));
    expect(await run.resume(saved)).toMatchObject({
      ran: paid(60),
      told: { a: said('Paid 50'), b: said('Paid 60') },
      saved: null,
    });
  });

  it('refuses arguments that were changed while parked, logs it, and ends the approval', async () => {
    const run = story([50.25]);
    const saved = await run.park();
    const { id } = await run.decide('approve');

    const changed = await run.resume(saved.replaceAll(/(amount\\*":)50\.25/g, '$1999'));
    expect(changed).toMatchObject({ ran: [], told: { a: said('differs') } });
    expect((await run.admin.listGateEvents(id)).items.map(({ type }) => type)).toContain(
      'holdpoint.gate.withdrawn.v1',
    );
    expect((await run.gate()).withdrawal.reason).toBe('call_changed');
    expect((await run.resume(saved)).ran).toEqual([]);
  });

  it("does not take the framework's own approval for a verdict", async () => {
    const run = story([50]);
    const saved = await run.park();
    await run.decide('reject', { note: 'Send a voucher.' });

    expect(await run.force(saved)).toMatchObject({ ran: [], told: { a: said('Send a voucher.') } });
  });

  it('does not pause for what policy settles', async () => {
    const run = story([1, 1_000_000], { options: { park: true } });

    expect(await run.start()).toMatchObject({
      saved: null,
      ran: paid(1),
      told: { a: said('Paid 1 EUR.'), b: said('rejected by policy') },
    });
    expect(await run.turn()).toBeNull();
  });

  it.each([true, false])('runs nothing with Holdpoint down or a bad token (park: %s)', async (park) => {
    const clients = {
      'Cannot reach Holdpoint': { url: `http://127.0.0.1:${await freePort()}`, token: 'any' },
      token: { url: world.stack.url, token: 'wrong' },
    };
    for (const [cause, client] of Object.entries(clients)) {
      const { ran, told, error } = await story([1], { client, options: { park, connectSeconds: 0 } }).start();
      expect(ran).toEqual([]);
      expect(told.a ?? error).toMatch(new RegExp(`${cause}|An error occurred`));
    }
  });
});

it('an expiry never reads as a refusal, in place or parked', async () => {
  const options = { timeout: { mode: 'expire', seconds: 2 } };
  const ends = ALL.flatMap((framework) => {
    const [waiting, parked] = [0, 1].map(() => new Story(world, framework, [50], { options }));
    return [waiting.start(), parked.park().then((saved) => parked.resume(saved, { waitSeconds: 50 }))];
  });

  for (const { ran, told } of await Promise.all(ends)) {
    expect({ ran, told }).toEqual({ ran: [], told: { a: said('expired') } });
    expect(told.a).not.toMatch(REFUSAL);
  }
});

describe.each([...AI, ...AI_UI, 'openai-agents'])("%s, with an application's own answer", (framework) => {
  it('a yes starts nothing while the gate is pending', async () => {
    const run = new Story(world, framework, [50]);
    const saved = await run.park();
    expect(await run.resume(saved, { ownAnswer: true })).toMatchObject({ isWaiting: true, ran: [] });

    const { runnerSeenAt } = await run.gate();
    const forced = run.force(saved);
    await eventually(async () => expect((await run.gate()).runnerSeenAt).not.toBe(runnerSeenAt));
    await run.decide('reject');
    expect(await forced).toMatchObject({ ran: [], told: { a: said('rejected by admin') } });
  });

  it('a no withdraws the gate', async () => {
    const run = new Story(world, framework, [50]);

    expect(await run.resume(await run.park(), { ownAnswer: false })).toMatchObject({ ran: [], saved: null });
    expect((await run.gate()).status).toBe('withdrawn');
  });

  it('resuming under another task is an error that says so', async () => {
    const run = new Story(world, framework, [50]);
    const { error } = await run.resume(await run.park(), { options: { task: 'another', park: true } });

    expect(error).toContain('Use the `task` that it was parked with');
  });
});

describe.each(AI_UI)('%s, in the UI message stream', (framework) => {
  it('ends each approval part as its gate ended', async () => {
    const run = new Story(world, framework, [50, 60, 70]);
    const saved = await run.park();
    await run.decide('approve');
    await run.decide('reject', { callId: 'b', note: 'Send a voucher.' });
    await run.admin.stopTask((await run.gate()).task.id).then(({ id }) => run.admin.restartTask(id));
    const approved = new Story(world, framework, [50]);
    const other = await approved.park();
    await approved.decide('approve');

    expect((await approved.resume(other)).parts).toMatchObject([
      { state: 'output-available', output: 'Paid 50 EUR.' },
    ]);
    expect((await run.resume(saved)).parts).toMatchObject([
      { state: 'output-error', errorText: said('stopped') },
      { state: 'output-denied', approval: { approved: false, reason: said('Send a voucher.') } },
      { state: 'output-error', errorText: said('stopped') },
    ]);
  });

  it('runs no call that a browser made up, even one that policy would allow', async () => {
    const run = new Story(world, framework, [50.25]);
    const saved = await run.park();
    const madeUp = saved.replaceAll('"toolCallId":"a"', '"toolCallId":"z"').replaceAll(':50.25', ':1');

    expect(await run.force(madeUp)).toMatchObject({ ran: [], told: { z: said('has no gate') } });
  });

  it("still streams a tool's preliminary results", async () => {
    const run = new Story(world, framework, [1], { tool: 'stream' });

    expect((await run.start()).outputs).toEqual(['Paying.', 'Paid 1 EUR.']);
  });
});

it.each([...AI, ...LANGCHAIN])(
  "%s reports a streaming tool's outcome when its stream ends",
  async (framework) => {
    const run = new Story(world, framework, [1, -5], { tool: 'stream' });
    const running = run.start();
    await run.decide('approve', { callId: 'b' });

    expect((await running).told).toEqual({ a: said('Paid 1 EUR.'), b: said('The bank said no.') });
    expect((await run.gate('a')).claim.outcome.result).toBe('succeeded');
    expect((await run.gate('b')).claim.outcome.result).toBe('failed');
  },
);

it('openai-agents goes on from a call whose arguments are not JSON, on which the SDK pauses with no gate', async () => {
  const run = new Story(world, 'openai-agents', [], { rounds: [[{ id: 'a', args: '{"amount":' }]] });

  expect(await run.resume(await run.park())).toMatchObject({
    ran: [],
    told: { a: said('parsing tool arguments') },
  });
});

describe.each(LANGCHAIN)('%s', (framework) => {
  it('interrupts with gate ids and no arguments, and again if it is resumed too early', async () => {
    const run = new Story(world, framework, [50]);
    const { ran, interrupts, saved } = await run.force(await run.park());

    expect(ran).toEqual([]);
    expect(interrupts.map(({ value }) => value)).toEqual([
      { type: 'holdpoint', gates: [{ id: (await run.gate()).id, callId: 'a' }] },
    ]);
    await run.decide('approve');
    expect((await run.resume(saved)).ran).toEqual(paid(50));
  });

  it('gives a refusal the status of an error, also from a tool that returns an artifact', async () => {
    const { told } = await new Story(world, framework, [1, 1_000_000], { tool: 'artifact' }).start();

    expect(told).toEqual({ a: 'success: Paid 1 EUR.', b: said('error: The action was rejected by policy') });
  });

  it('leaves no live card when it cannot park for want of a checkpointer', async () => {
    const run = new Story(world, framework, [50], { hasCheckpointer: false, options: { park: true } });

    expect(await run.start()).toMatchObject({ ran: [], told: { a: said('checkpointer') } });
    expect((await run.gate()).status).toBe('withdrawn');
  });
});

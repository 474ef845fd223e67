import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '@holdpoint/database';
import { readLog } from '@holdpoint/event-log';
import { eventually, tempFolder } from '@holdpoint/testing';
import { APPROVE, claimOf, codeOf, REJECT, request, rules, unique } from '@holdpoint/testing/api';
import { clockPasses, sql, tablesOf } from '@holdpoint/testing/tables';
import { failContinuations } from '../continuations';
import { gateSchema, PROJECTIONS } from '../features';
import { restoreInPlace, startGateService } from '../gate-service.fixture';
import { Operator } from '../operator';
import { prune } from '.';
import { BATCH } from './rules';
import { Schedule } from './schedule';

const ALLOWED = rules({ tool: 'Bash', ruling: 'allow' });
const IN_SHOP = { kind: 'tool', name: 'Bash', args: { command: 'npm test' }, context: { cwd: '/srv/shop' } };
const PNG = new Blob([Buffer.from(`\x89PNG\r\n\x1a\n\0\0\0\rIHDR${'.'.repeat(20)}IEND`, 'latin1')], {
  type: 'image/png',
});

describe('the retention module', () => {
  let stack, admin, database, runner;

  const pruneNow = (options = {}, on = database) =>
    prune(on, 'default', { before: '2999-01-01T00:00:00.000Z', via: 'operator', ...options });
  const isThere = async ({ id }) => (await codeOf(admin.getGate(id))) === 'ok';

  /** A call that has run, in a task that has ended. */
  async function finished(fields = {}, agent = runner) {
    const [call, claim] = [request(fields), claimOf(fields.ask)];
    const gate = await agent.openGate(call);
    await agent.claimGate(gate.id, claim);
    await agent.endTask(gate.task.id);
    await clockPasses(stack, Date.now());
    return { ...gate, call, claim };
  }

  async function expectSameAfterRebuild() {
    const committed = await tablesOf(stack);
    await Operator.with(stack.databaseUrl, (operator) => operator.rebuild('default'));
    const rebuilt = await tablesOf(stack);
    for (const table of PROJECTIONS.flatMap(({ tables }) => tables))
      expect(rebuilt[`gate.${table}`]).toEqual(committed[`gate.${table}`]);
  }

  /** The database, on which `work` happens between the reading of a batch and its commit. */
  const interruptedBy = (work) => {
    let once;
    return {
      query: (...args) => database.query(...args),
      transaction: async (commit) => (await (once ??= work()), database.transaction(commit)),
    };
  };

  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    runner = await admin.newAgent(ALLOWED);
    database = await Database.open({ url: stack.databaseUrl, ...gateSchema });
    // What pruning reads of the other services. Here everything is signed, and no webhook waits.
    await sql(
      stack,
      `CREATE SCHEMA audit; CREATE SCHEMA webhook;
       CREATE TABLE audit.trees AS SELECT 'o' AS origin, 'default' AS workspace, 1e9::bigint AS size, NULL::date AS retired_at;
       CREATE TABLE audit.alerts (origin text, ended_at date);
       CREATE TABLE webhook.endpoints AS SELECT 'e' AS id, 'default' AS workspace;
       CREATE TABLE webhook.deliveries (endpoint text, position bigint, next_at date)`,
    );
  });
  beforeEach(() => pruneNow());
  afterAll(async () => {
    await database?.close();
    await stack?.stop();
  });

  it('never lets a pruned call be opened or claimed again, and lets its task begin anew', async () => {
    const { id, call, claim, task } = await finished();
    expect(await pruneNow({ dryRun: true })).toMatchObject({ tasks: 1, gates: 1, events: 5 });
    expect(await pruneNow()).toMatchObject({ tasks: 1, gates: 1, events: 5, heldBack: null });
    expect(await codeOf(admin.getTask(task.id))).toBe('not_found');

    const repeats = () => [
      runner.openGate(call),
      runner.claimGate(id, claim),
      runner.claimGate(id, claimOf()),
    ];
    expect(await Promise.all(repeats().map(codeOf))).toEqual(['erased', 'erased', 'erased']);
    expect(await runner.openGate({ ...call, callId: 'next' })).toMatchObject({ status: 'approved', task });
    expect(await Promise.all(repeats().map(codeOf))).toEqual(['erased', 'erased', 'erased']);
    const again = `INSERT INTO gate.events (workspace, position, stream, version, type, body)
                   VALUES ('default', 1e9, 'gate-${id}', 1, 'holdpoint.gate.requested.v1', '')`;
    await expect(sql(stack, again)).rejects.toThrow('was pruned');
  });

  it('refuses a pruned call on a replica that has never met it, and runs ahead of the lock', async () => {
    const { call, claim } = await finished();
    await pruneNow();
    const replica = await stack.startReplica();
    try {
      const there = runner.at(replica);
      for (let commits = 0; commits < 6; commits++) await finished({}, there);
      expect(await codeOf(there.openGate({ ...call, ...claim }))).toBe('erased');
    } finally {
      await replica.stop();
    }
  });

  it('gives new messages to a runner whose last one was pruned, and none from before a restore', async () => {
    const { call, task } = await finished();
    const open = (callId, messagesAfter) => runner.openGate({ ...call, callId }, { messagesAfter });
    const say = (text) => admin.sendMessage(task.id, { text });
    await open('second');
    const last = await say('Old');
    await runner.endTask(task.id);
    await pruneNow();

    await open('resumed');
    await say('Do not deploy');
    expect((await open('next', last.id)).messages).toMatchObject([{ text: 'Do not deploy' }]);
    await restoreInPlace(stack);
    await say('Since');
    expect((await open('last', 'lost\0')).messages).toMatchObject([{ text: 'Since' }]);
    await runner.endTask(task.id);
  });

  it('takes only tasks whose last event is before the time', async () => {
    const [old, straddling] = [await finished(), await finished()];
    const before = new Date().toISOString();
    await clockPasses(stack, before);
    await finished({ task: straddling.call.task });
    await pruneNow({ before });
    expect([await isThere(old), await isThere(straddling)]).toEqual([false, true]);
  });

  it("keeps a task whose only events after the time are its gates'", async () => {
    const gate = await finished();
    const before = new Date().toISOString();
    await runner.reportOutcome(gate.id, { result: 'succeeded' });
    await clockPasses(stack, Date.now());
    await pruneNow({ before });
    expect(await isThere(gate)).toBe(true);
  });

  it('drops a prompt with its task, also where a gate was erased or the task handed over', async () => {
    const [userRequest, other] = ['Write to Jane Roe. '.repeat(10), await admin.newAgent(ALLOWED)];
    const { id, call, task } = await finished({ userRequest });
    await finished({ userRequest, task: call.task });
    await admin.eraseGate(id, { reason: 'Private' });
    await admin.stopTask(task.id);
    const { taskId } = (await admin.restartTask(task.id, { agent: other.name })).restart;
    await runner.restartTask(task.id, {});
    await runner.endTask(task.id);
    expect((await other.getTask(taskId)).restart.prompt).toBe(userRequest);
    await clockPasses(stack, Date.now());

    expect(await pruneNow()).toMatchObject({ tasks: 1, gates: 1 });
    expect(JSON.stringify(await tablesOf(stack))).not.toContain('Jane Roe');
    expect((await other.getTask(taskId)).restart).toMatchObject({ prompt: null, withheld: ['prompt'] });
    const anew = await finished({ userRequest, task: call.task });
    expect((await admin.getGate(anew.id)).userRequest).toBe(userRequest);
    await admin.restartTask(task.id, { prompt: 'Jane Roe', config: { to: 'Jane Roe' }, note: 'Jane Roe' });
    await admin.stopTask(task.id);
    await admin.eraseTask(task.id, { reason: 'Private' });
    expect(JSON.stringify(await tablesOf(stack))).not.toContain('Jane Roe');
    await expectSameAfterRebuild();
  });

  it('keeps what is open or in force, and a rebuild makes the same rows', async () => {
    const agent = await admin.newAgent(undefined, { preset: 'coding' });
    const giver = await agent.openGate(request({ ask: IN_SHOP }));
    await admin.decideGate(giver.id, { ...APPROVE, grant: 'project' });
    await agent.endTask(giver.task.id);
    const user = await finished({ ask: IN_SHOP }, agent);

    const limit = { max: 1, withinSeconds: 3600 };
    const limited = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow', limit }));
    const counted = await finished({}, limited);
    const source = await finished();
    const delegation = { fromAgent: runner.name, fromTask: source.call.task.key };
    const waiting = await limited.openGate(request({ delegation }));
    const stopped = await runner.openGate(request());
    await admin.stopTask(stopped.task.id);
    const erased = await finished();
    await admin.eraseGate(erased.id, { reason: 'Private' });
    await clockPasses(stack, Date.now());

    const { kept } = await pruneNow();
    expect(kept).toMatchObject({ grant: 1, limit: 1, source: 1, stopped: 1 });
    const gates = [giver, counted, source, waiting, stopped, user];
    expect(await Promise.all(gates.map(isThere))).toEqual([true, true, true, true, true, false]);
    expect((await admin.listErasedGates()).items[0]).toMatchObject({ gateId: erased.id });

    await expectSameAfterRebuild();
    expect((await tablesOf(stack))['gate.lasting_grants'].join()).toContain('uses\\":1');
    expect((await limited.openGate(request())).status).toBe('pending');
  });

  it("drops a limit's uses once their window has passed", async () => {
    const limit = { max: 1, withinSeconds: 1, per: 'tool' };
    const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow', limit }));
    await finished({}, agent);
    await clockPasses(stack, Date.now() + 1000);
    await pruneNow();
    expect(await sql(stack, 'SELECT FROM gate.limit_uses WHERE agent = $1', [agent.name])).toEqual([]);
  });

  it('keeps a task for a continuation that is kept, and not for one that failed before it began', async () => {
    async function continued(then) {
      const agent = await admin.newAgent();
      const gate = await agent.openGate(request());
      await admin.decideGate(gate.id, REJECT);
      await then(agent, (await agent.findContinuation(gate.task.id)).next.id);
      await agent.endTask(gate.task.id);
      return gate;
    }
    const runKey = unique('a-key-of-the-runner');
    const kept = await continued(async (agent, id) => {
      await agent.runContinuation(id, { runKey });
      await agent.appendChunks(id, { runKey, after: 0, chunks: [], end: 'finished' });
    });
    const lost = await continued(() => failContinuations(database, 'default'));
    await clockPasses(stack, Date.now());
    await pruneNow();
    expect([await isThere(kept), await isThere(lost)]).toEqual([true, false]);
  });

  it('drops a screenshot with the last gate that names it', async () => {
    const [shared, own] = [await runner.uploadImage(PNG), await runner.uploadImage(PNG)];
    const show = (capture) =>
      runner.openGate(request({ ask: { kind: 'visual', captures: [{ label: 'Home', ...capture }] } }));
    const old = await show({ before: own.id, after: shared.id });
    await show({ after: shared.id });
    await admin.decideGate(old.id, REJECT);
    await runner.endTask(old.task.id);
    await clockPasses(stack, Date.now());
    await pruneNow();
    expect(await sql(stack, 'SELECT id FROM gate.images')).toEqual([{ id: shared.id }]);
  });

  it.each([
    ['used again', ({ call }) => runner.openGate({ ...call, callId: 'next' }), 0],
    ['erased', ({ id }) => admin.eraseGate(id, { reason: 'Private' }), 1],
    ['pruned by another', () => pruneNow(), 0],
  ])('keeps no archive of a task as it was before it was %s', async (_, meanwhile, files) => {
    const [gate, archive] = [await finished(), tempFolder()];
    const on = interruptedBy(() => meanwhile(gate));
    expect(await pruneNow({ archive }, on)).toMatchObject({ gates: 0, tasks: files });
    expect(readdirSync(archive)).toHaveLength(files);
  });

  it('removes nothing that it could not archive', async () => {
    const [gate, archive] = [await finished(), join(tempFolder(), 'a file')];
    writeFileSync(archive, '');
    await expect(pruneNow({ archive })).rejects.toThrow('it is not a folder');
    expect(await isThere(gate)).toBe(true);
  });

  it.each([
    ['has an alert', `INSERT INTO audit.alerts VALUES ('o')`, 'DELETE FROM audit.alerts'],
    [
      'has yet to get',
      `INSERT INTO webhook.deliveries VALUES ('e', 9, now())`,
      'DELETE FROM webhook.deliveries',
    ],
  ])('is held back while another service %s', async (words, hold, release) => {
    await finished();
    await sql(stack, hold);
    expect(await pruneNow()).toMatchObject({ events: 0, heldBack: expect.stringContaining(words) });
    await sql(stack, release);
    expect(await pruneNow()).toMatchObject({ gates: 1 });
  });

  it('is refused by the database for what is not signed', async () => {
    const gate = await finished();
    const on = interruptedBy(() => sql(stack, 'UPDATE audit.trees SET size = 5'));
    await expect(pruneNow({}, on)).rejects.toThrow('only signed events of tasks');
    await sql(stack, 'UPDATE audit.trees SET size = 1e9');
    expect(await isThere(gate)).toBe(true);
  });

  it('takes a long task in pieces, also when two prune at once, and every position can still be read', async () => {
    const task = { key: unique('long') };
    await Promise.all(Array.from({ length: 12 }, () => runner.openGate(request({ task }))));
    await finished({ task });
    const events = jest.replaceProperty(BATCH, 'events', 6);
    const both = await Promise.all([pruneNow(), pruneNow()]).finally(() => events.restore());
    expect([both[0].gates + both[1].gates, both[0].tasks + both[1].tasks]).toEqual([13, 1]);

    const [{ head }] = await sql(stack, 'SELECT position::int AS head FROM gate.workspaces');
    const positions = [];
    for (let page; (page = await readLog(database, 'default', { after: positions.length, limit: 7 }))[0];)
      positions.push(...page.map(({ position }) => position));
    expect(positions).toEqual(Array.from({ length: head }, (_, index) => index + 1));
  });

  it('prunes on a schedule only if it is set', async () => {
    const gate = await finished();
    const logger = { info: jest.fn(), warn: jest.fn() };
    const started = (days) => {
      const schedule = new Schedule(database, { HOLDPOINT_RETENTION_DAYS: days }, logger);
      schedule.onApplicationBootstrap();
      return schedule;
    };
    await started(undefined).onModuleDestroy();
    expect(await isThere(gate)).toBe(true);
    const schedule = started(1e-9);
    await eventually(() => expect(logger.info).toHaveBeenCalled()).finally(() => schedule.onModuleDestroy());
    expect(await isThere(gate)).toBe(false);
  });
});

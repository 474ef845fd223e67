import { randomUUID } from 'node:crypto';
import { Holdpoint } from '@holdpoint/client';
import { Continuations } from '@holdpoint/client/ai';
import { eventually } from '@holdpoint/testing';
import { APPROVE, REJECT, request } from '@holdpoint/testing/api';
import { sql } from '@holdpoint/testing/tables';
import { restoreInPlace, startGateService } from '../gate-service.fixture';

const SECRET = 'the secret that every process has';
const word = (delta) => ({ type: 'text-delta', id: '1', delta });
const failure = (words) => ({ type: 'error', errorText: expect.stringContaining(words) });
const codeOf = (promise) => promise.then(() => 'ok').catch(({ code }) => code);

async function all(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return chunks;
}

describe('the continuations module', () => {
  let stack, admin, agent;
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
  });
  afterAll(() => stack?.stop());

  function aProcess({ fetch, ...options } = {}) {
    const errors = [];
    const client = new Holdpoint({ url: stack.url, token: agent.token, fetch });
    const onError = (error) => errors.push(error);
    return Object.assign(new Continuations(client, { secret: SECRET, onError, ...options }), { errors });
  }

  /** A task whose turn is ready. */
  async function ready(task = randomUUID(), more = {}) {
    const ask = (fields) => agent.openGate(request({ task: { key: task }, onBusy: 'join', ...fields }));
    const gate = await ask(more);
    const { id } = await aProcess().decide({ task, callId: gate.callId, approver: admin, ...APPROVE });
    return { id, task, gate, ask };
  }

  /** Starts an answer that the test writes by hand. */
  async function run(id, runner = aProcess()) {
    const { readable, writable } = new TransformStream();
    let given;
    const { done } = await runner.start(id, (run) => ((given = run), readable));
    return { ...given, done, pen: writable.getWriter() };
  }

  it.concurrent("gives `waiting` until the turn's last gate is settled, and then one id", async () => {
    const task = randomUUID();
    for (const callId of ['a', 'b'])
      await agent.openGate(request({ task: { key: task }, callId, onBusy: 'join' }));
    const decide = (callId, verdict, more) =>
      aProcess().decide({ task, callId, verdict, approver: admin, ...more });

    await expect(decide('a', 'approve', { task: 'another' })).rejects.toThrow('no gate for that call');
    await expect(decide(undefined, 'approve')).rejects.toThrow('callId');
    expect(await codeOf(decide('a', 'approve', { approver: agent }))).toBe('forbidden');
    expect(await decide('a', 'approve')).toMatchObject({ status: 'waiting', waitingFor: ['b'] });
    const { status, id } = await decide('b', 'reject');
    expect(status).toBe('ready');
    expect(await decide('b', 'approve')).toMatchObject({ id, gate: { status: 'rejected' } });
    expect(await aProcess().find(task)).toMatchObject({ next: { id, status: 'ready' }, running: null });
    expect(await aProcess().find('unknown')).toEqual({ waitingFor: [], next: null, running: null });
  });

  it.concurrent('lets one of many processes run it, though every first reply is lost', async () => {
    const { id } = await ready();
    const sent = new Set();
    async function lossy(url, init) {
      const response = await fetch(url, init);
      if (init.method === 'GET' || sent.has(init.body)) return response;
      sent.add(init.body);
      throw new TypeError('The connection was cut.');
    }
    const chunks = Array.from({ length: 1200 }, (_, n) => word(`${n} `));
    const answer = jest.fn(() => ReadableStream.from(chunks));
    const processes = Array.from({ length: 5 }, () => aProcess({ fetch: lossy }));
    const started = await Promise.all(processes.map((each) => each.start(id, answer)));
    await Promise.all(started.map(({ done }) => done));

    expect(started.filter(({ isRunner }) => isRunner)).toHaveLength(1);
    expect(await all(aProcess().join(id))).toEqual(chunks);
    expect((await aProcess().start(id, answer)).isRunner).toBe(false);
    expect(answer).toHaveBeenCalledTimes(1);
  });

  it.concurrent('goes on when its reader leaves, and is joined again from where that left off', async () => {
    const { id } = await ready();
    const runner = aProcess();
    const reader = runner.join(id).getReader();
    const { pen, signal } = await run(id, runner);
    await pen.write(word('one'));
    expect((await reader.read()).value).toEqual(word('one'));
    await reader.cancel();
    const rest = all(aProcess().join(id, { after: 1 }));
    await pen.write(word('two'));
    await pen.close();

    expect(await rest).toEqual([word('two')]);
    expect(await all(aProcess().join(id, { after: 2 }))).toEqual([]);
    expect([signal.aborted, runner.errors]).toEqual([false, []]);
  });

  it.concurrent(
    'keeps a new turn out while it runs, but not its own calls, a repeat or a safety hold',
    async () => {
      const { id, task, gate, ask } = await ready();
      const { pen, done, turn } = await run(id);

      for (const onBusy of ['refuse', 'join', 'supersede'])
        expect(await codeOf(ask({ onBusy }))).toBe('task_busy');
      expect(await codeOf(ask({ callId: gate.callId }))).toBe('ok');
      expect(await codeOf(ask({ safetyHold: { reason: 'Odd', enforcement: 'soft' } }))).toBe('ok');
      expect(await codeOf(ask({ task: { key: randomUUID() } }))).toBe('ok');
      const second = await ready(task, { turn });
      expect(await aProcess().find(task)).toMatchObject({ next: { id: second.id }, running: { id } });
      expect(await codeOf(agent.runContinuation(second.id, { runKey: randomUUID() }))).toBe('task_busy');

      const next = run(second.id);
      await Promise.all([pen.close(), done]);
      await Promise.all([(await next).pen.close(), (await next).done]);
      expect(await codeOf(ask())).toBe('ok');
    },
  );

  it.concurrent('refuses to start one that another turn has followed', async () => {
    const { id, ask } = await ready();
    await ask();
    expect(await codeOf(run(id))).toBe('conflict');
  });

  it.concurrent('ends a failed one with an error chunk, and tells only its runner why', async () => {
    const [thrown, streamed, huge] = [await ready(), await ready(), await ready()];
    const runner = aProcess();
    const said = { type: 'error', errorText: 'Overloaded' };
    await runner.start(streamed.id, () => ReadableStream.from([word('one'), said]));
    await runner.start(thrown.id, async function* () {
      yield word('one');
      throw new Error('The password is wrong');
    });
    expect(await all(runner.join(thrown.id))).toEqual([word('one'), failure('The answer failed.')]);
    expect(await all(runner.join(streamed.id))).toEqual([word('one'), said]);
    expect(runner.errors).toMatchObject([{ message: 'The password is wrong' }]);

    await runner.start(huge.id, () => ReadableStream.from([word('one'), word('x'.repeat(2 ** 20))]));
    expect(await all(runner.join(huge.id))).toEqual([word('one'), failure('too large')]);
  });

  it.concurrent(
    'fails when its runner is gone, but not when that is only quiet, and frees the task',
    async () => {
      const [quiet, dead] = [await ready(), await ready()];
      const { pen } = await run(quiet.id, aProcess({ leaseSeconds: 6 }));
      const runKey = randomUUID();
      await agent.runContinuation(dead.id, { runKey, leaseSeconds: 6 });

      expect(await all(aProcess().join(dead.id))).toEqual([failure('is gone')]);
      expect(await codeOf(agent.appendChunks(dead.id, { runKey, after: 0, chunks: [] }))).toBe(
        'already_settled',
      );
      expect((await aProcess().start(dead.id, () => [])).isRunner).toBe(false);
      expect(await codeOf(dead.ask())).toBe('ok');
      await pen.close();
      expect(await all(aProcess().join(quiet.id))).toEqual([]);
    },
  );

  it.concurrent('ends with a stop of its task, even one that is restarted at once', async () => {
    const [{ id, gate, ask }, unstarted] = [await ready(), await ready()];
    const { signal, done } = await run(id, aProcess({ leaseSeconds: 6 }));
    for (const { task } of [gate, unstarted.gate]) await admin.stopTask(task.id);
    await agent.restartTask(gate.task.id);

    expect(await codeOf(ask())).toBe('ok');
    expect(await all(aProcess().join(id))).toEqual([failure('was stopped')]);
    await done;
    expect(signal.aborted).toBe(true);
    expect(await codeOf(run(unstarted.id))).toBe('task_stopped');
  });

  it.concurrent(
    'drops chunks when their time is up or a gate is erased, and still runs nothing again',
    async () => {
      const [old, erased] = [await ready(), await ready()];
      const kept = ({ id }) => sql(stack, `SELECT FROM gate.chunks WHERE continuation = '${id}'`);
      const answer = () => ReadableStream.from([word('one')]);
      await aProcess({ keepSeconds: 1 })
        .start(old.id, answer)
        .then(({ done }) => done);
      await aProcess()
        .start(erased.id, answer)
        .then(({ done }) => done);
      await eventually(async () => expect(await kept(old)).toEqual([]));
      expect(await kept(erased)).toHaveLength(1);
      await agent.withdrawGate(erased.gate.id);
      await admin.eraseGate(erased.gate.id, { reason: 'Private' });

      expect(await kept(erased)).toEqual([]);
      for (const { id } of [old, erased]) {
        expect(await all(aProcess().join(id))).toEqual([failure('no longer kept')]);
        expect((await aProcess().start(id, answer)).isRunner).toBe(false);
      }
    },
  );

  it.concurrent('is closed to another agent, to another secret and to plain text', async () => {
    const [{ id, gate }, other, runKey] = [await ready(), await admin.newAgent(), randomUUID()];
    const tries = [
      other.findContinuation(gate.task.id),
      other.runContinuation(id, { runKey }),
      other.appendChunks(id, { runKey, after: 0, chunks: [] }),
      other.readChunks(id),
    ];
    expect(await Promise.all(tries.map(codeOf))).toEqual(tries.map(() => 'not_found'));
    expect(await codeOf(agent.appendChunks(id, { runKey, after: 0, chunks: ['Plain text'] }))).toBe(
      'invalid_request',
    );

    await aProcess().start(id, () => ReadableStream.from([word('one')]));
    const stranger = aProcess({ secret: 'another secret, which is as long as it' });
    expect(await all(stranger.join(id))).toEqual([failure('could not be read')]);
    expect(stranger.errors[0].message).toContain('same `secret`');
  });

  it.concurrent("is not run again once its turn's first gate is erased", async () => {
    const task = randomUUID();
    const first = await agent.openGate(request({ task: { key: task } }));
    await ready(task);
    await admin.decideGate(first.id, REJECT);
    const { id } = (await aProcess().find(task)).next;
    await (
      await aProcess().start(id, () => [])
    ).done;
    await admin.eraseGate(first.id, { reason: 'Private' });

    expect((await aProcess().find(task)).next).toMatchObject({ id, status: 'finished' });
  });

  it.concurrent.each([
    ['decided', () => {}],
    ['restarted', (id) => admin.restartTask(id)],
    ['ended', (id) => agent.endTask(id)],
  ])('does not resume a run that a safety hold has halted, once it is %s', async (_, then) => {
    const { id, gate } = await ready(randomUUID(), { safetyHold: { reason: 'Odd', enforcement: 'stopped' } });
    await then(gate.task.id);
    expect((await aProcess().start(id, () => [])).isRunner).toBe(false);
    expect(await all(aProcess().join(id))).toEqual([failure('was stopped')]);
  });

  it.concurrent('does not resume a run that a restart with changes has replaced', async () => {
    const [changed, plain] = [await ready(), await ready()];
    for (const { gate } of [changed, plain]) await admin.stopTask(gate.task.id);
    await admin.restartTask(changed.gate.task.id, { prompt: 'Do something else' });
    await admin.restartTask(plain.gate.task.id);

    expect(await codeOf(run(changed.id))).toBe('task_stopped');
    expect((await aProcess().find(changed.task)).next).toMatchObject({ id: changed.id, status: 'failed' });
    for (const { id } of [plain, await ready(changed.task)]) {
      const { isRunner, done } = await aProcess().start(id, () => []);
      await done;
      expect(isRunner).toBe(true);
    }
  });

  it.concurrent('takes no new call from a run that has failed and not yet heard of it', async () => {
    const [{ id, gate, ask }, runKey] = [await ready(), randomUUID()];
    await agent.runContinuation(id, { runKey });
    await admin.stopTask(gate.task.id);
    await admin.restartTask(gate.task.id);
    expect(await codeOf(ask({ turn: id }))).toBe('conflict');
    expect(await all(aProcess().join(id))).toEqual([failure('was stopped')]);
    expect([await codeOf(ask({ turn: id })), await codeOf(ask())]).toEqual(['conflict', 'ok']);
  });

  it.concurrent('finds a task whose key was masked', async () => {
    const { id, task, gate } = await ready(`chat-ghp_${'k3F9x2Qm7Lp1'.repeat(3)}`);
    expect(gate.task.key).not.toBe(task);
    expect((await aProcess().find(task)).next.id).toBe(id);
  });

  // Last, and by itself, since it reaches every task.
  it('runs no turn from before a restore, since the lost part of the log may have', async () => {
    const [found, running, waiting] = [await ready(), await ready(), randomUUID()];
    await agent.runContinuation(running.id, { runKey: randomUUID() });
    await agent.openGate(request({ task: { key: waiting } }));
    await restoreInPlace(stack);

    for (const { id } of [found, running, (await aProcess().find(waiting)).next]) {
      expect((await aProcess().start(id, () => [])).isRunner).toBe(false);
      expect(await all(aProcess().join(id))).toEqual([failure('restored')]);
    }
    const { isRunner, done } = await aProcess().start((await ready(waiting)).id, () => []);
    await done;
    expect(isRunner).toBe(true);
  });
});

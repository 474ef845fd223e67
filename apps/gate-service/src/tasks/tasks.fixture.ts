import { APPROVE, codeOf, expiresIn, REJECT, request, unique, untilWoken } from '@holdpoint/testing/api';
import { eventsAbout, runnerSeen } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin, agent;

const idsOf = ({ items }) => items.map(({ id }) => id);

describe('the tasks module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
  });
  afterAll(() => stack?.stop());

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

  describe('a restart', () => {
    const SECRET = `ghp_${'k3F9x2Qm7Lp1'.repeat(3)}`;
    async function stoppedTask(userRequest, config, runner = agent) {
      const gate = await runner.openGate(request({ task: { key: unique('task'), config }, userRequest }));
      await admin.stopTask(gate.task.id);
      return gate;
    }

    it('wakes its runner with the prompt and the changes, and is not heard again once it is overtaken', async () => {
      const runner = await admin.newAgent();
      const { task } = await stoppedTask('Fix it', { model: 'large', max_tokens: '4096' }, runner);
      const { position } = await runner.listRestarts();
      const heard = runner.restarts({ after: position }).next();
      await admin.restartTask((await stoppedTask("Another agent's", {})).task.id);
      const { restart } = await admin.restartTask(task.id, { config: { model: 'small' } });

      expect(restart).toMatchObject({ prompt: 'Fix it', config: { model: 'small', max_tokens: '4096' } });
      expect((await heard).value).toMatchObject({ key: task.key, restart });
      expect((await runner.listTasks()).items).toMatchObject([{ restart }]);
      await admin.stopTask(task.id);
      expect((await runner.listRestarts({ after: 0 })).items).toEqual([]);
    });

    it('withholds what was masked, and refuses a secret without repeating it', async () => {
      const { task } = await stoppedTask(`Use ${SECRET}`, { model: 'large', token: SECRET, [SECRET]: 'on' });
      for (const changes of [
        { prompt: SECRET },
        { config: { model: SECRET } },
        { config: { [SECRET]: 'on' } },
      ]) {
        const error = await admin.restartTask(task.id, changes).catch((error) => error);
        expect(error.message).toMatch(/looks like a secret/);
        expect(error.message).not.toContain(SECRET);
      }
      const shown = await admin.getTaskPrompt(task.id);
      expect(shown).toEqual({ prompt: expect.stringMatching(/^Use \[masked:/), masked: true });
      const { config } = await admin.getTask(task.id);
      const { restart } = await admin.restartTask(task.id, { prompt: shown.prompt, config });
      expect([restart.prompt, restart.config, restart.withheld.length]).toEqual([
        null,
        { model: 'large' },
        3,
      ]);
    });

    it("gives another agent only a task of its own, at an admin's word, and no prompt outlives its gate", async () => {
      const [other, approver] = [await admin.newAgent(), await admin.newPerson()];
      const gate = await stoppedTask('Write to Ada Quill', { model: 'large' });
      const { id } = gate.task;
      for (const who of [approver, agent])
        expect(await codeOf(who.restartTask(id, { agent: other.name }))).toBe('forbidden');
      expect(await codeOf(admin.restartTask(id, { agent: 'nobody' }))).toBe('invalid_request');

      const handed = await admin.restartTask(id, { agent: other.name });
      expect(handed).toMatchObject({ status: 'stopped', restart: { agent: other.name } });
      expect((await agent.listRestarts({ after: 0 })).items.map(({ id }) => id)).not.toContain(id);
      const [taken] = (await other.listRestarts({ after: 0 })).items;
      expect(taken).toMatchObject({ id: handed.restart.taskId, restart: { prompt: 'Write to Ada Quill' } });
      expect([await codeOf(other.getTask(id)), await codeOf(other.getGate(gate.id))]).toEqual([
        'not_found',
        'not_found',
      ]);

      await admin.eraseGate(gate.id, { reason: 'A name' });
      await admin.stopTask(taken.id);
      await admin.restartTask(taken.id);
      for (const task of [id, taken.id]) {
        expect((await admin.getTask(task)).restart).toMatchObject({ prompt: null, withheld: ['prompt'] });
        expect(JSON.stringify((await admin.listTaskEvents(task)).items)).not.toContain('Quill');
      }
      expect((await other.openGate(request({ task: { key: taken.key } }))).task.id).toBe(taken.id);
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
});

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

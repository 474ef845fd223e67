import { coordinatorTools } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import {
  APPROVE,
  bash,
  claimOf,
  codeOf,
  REJECT,
  request,
  rules,
  unique,
  untilWoken,
} from '@holdpoint/testing/api';
import { startGateService } from '../gate-service.fixture';

const SECRET = 'ghp_0123456789abcdefghijABCDEFGHIJ012345';
const TEST = bash('npm test');
const ids = ({ items }) => items.map(({ id, gateId }) => id ?? gateId);
const leftTo = ({ name }, more?) => rules({ tool: 'Bash', ruling: 'manual', coordinator: name, ...more });

describe('delegation', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  async function team(more?) {
    const lead = await admin.newAgent();
    const worker = await admin.newAgent(leftTo(lead, more));
    const task = await lead.startTask({ key: unique('source') });
    const delegation = { fromAgent: lead.name, fromTask: task.key };
    const open = (fields?) => worker.openGate(request({ ask: TEST, delegation, ...fields }));
    return { lead, worker, task, delegation, open };
  }

  test('a coordinator is woken for a routine call, decides it, and the worker runs it', async () => {
    const { lead, worker, open } = await team();
    const woken = lead.listCoordinatedGates({ waitSeconds: 60, signal: AbortSignal.timeout(4500) });
    await lead.getMe();
    const { id } = await open();
    expect(ids(await woken)).toEqual([id]);
    const answer = worker.getGate(id, untilWoken());
    const { decision } = await lead.decideGate(id, { ...APPROVE, note: `Use ${SECRET}` });
    expect(decision).toMatchObject({ by: { type: 'agent', name: lead.name }, masked: true });
    expect(decision.note).not.toContain(SECRET);
    expect((await answer).status).toBe('approved');
    expect(await codeOf(lead.claimGate(id, claimOf(TEST)))).toBe('not_found');
    expect((await worker.claimGate(id, claimOf(TEST))).status).toBe('claimed');
  });

  test('it learns nothing of a gate that is not left to it, and nothing else of the worker', async () => {
    const { lead, open } = await team();
    const barred = [
      await open({ ask: bash('terraform destroy') }),
      await open({ delegation: undefined }),
      await open({ ask: { kind: 'plan', text: 'Plan' } }),
    ];
    const mine = await open({ callId: 'same', task: { key: 'same' } });
    const unknown = await lead.http('POST', '/v1/gates/nosuchgate/decision', APPROVE);
    for (const { id } of barred) {
      expect(await codeOf(lead.getGate(id))).toBe('not_found');
      const { status, json } = await lead.http('POST', `/v1/gates/${id}/decision`, APPROVE);
      expect([status, json.detail]).toEqual([403, unknown.json.detail]);
    }
    expect(ids(await lead.listGates())).toEqual([mine.id]);
    expect(ids(await lead.listGates({ q: mine.ask.name }))).toEqual([]);
    expect(ids(await lead.listGates({ taskKey: 'same', callId: 'same' }))).toEqual([]);
    const read = await lead.getGate(mine.id);
    expect([read.ask, read.deliveries]).toEqual([TEST, undefined]);
    expect((await admin.getGate(mine.id)).runnerSeenAt).toBeNull();
    await admin.sendMessage(mine.task.id, { text: 'For the worker' });
    expect((await lead.http('GET', `/v1/gates/${mine.id}?messagesAfter=`)).text).not.toContain(
      'For the worker',
    );
    expect((await lead.http('POST', `/v1/gates/${mine.id}/claim?wait=5`, claimOf(TEST))).status).toBe(404);
    const others = [lead.getTask(mine.task.id), lead.listGateEvents(mine.id), lead.withdrawGate(mine.id)];
    expect(await Promise.all(others.map(codeOf))).toEqual(['not_found', 'not_found', 'not_found']);
  });

  test('a reassigned or escalated gate is out of its reach and sight', async () => {
    const { lead, open } = await team({ escalate: { afterSeconds: 1, to: ['admin'] } });
    const [handed, escalated] = [await open(), await open()];
    await admin.reassignGate(handed.id, { approvers: ['admin'], reason: 'Mine' });
    expect(await codeOf(lead.decideGate(handed.id, APPROVE))).toBe('forbidden');
    await eventually(async () => expect(ids(await lead.listCoordinatedGates())).toEqual([]));
    expect(await codeOf(lead.decideGate(escalated.id, APPROVE))).toBe('forbidden');
    expect(await codeOf(lead.getGate(escalated.id))).toBe('not_found');
  });

  test('a policy that drops it withdraws what it could decide, and what it had approved', async () => {
    const { lead, worker, open } = await team();
    const [pending, approved] = [await open(), await open()];
    await lead.decideGate(approved.id, APPROVE);
    await admin.savePolicy(worker.name, rules({ tool: 'Bash', ruling: 'manual' }));
    expect(await codeOf(lead.decideGate(pending.id, APPROVE))).toBe('already_settled');
    expect(await codeOf(worker.claimGate(approved.id, claimOf(TEST)))).toBe('not_approved');

    const earlier = await open();
    await admin.savePolicy(worker.name, leftTo(lead));
    expect(await codeOf(lead.decideGate(earlier.id, APPROVE))).toBe('forbidden');
    expect((await admin.getGate(earlier.id)).status).toBe('pending');
  });

  test('once it is removed it decides nothing, and a person still can', async () => {
    const { lead, open } = await team();
    const { id } = await open();
    await admin.removeAgent(lead.name);
    expect(await codeOf(lead.decideGate(id, APPROVE))).toBe('unauthenticated');
    expect((await admin.decideGate(id, APPROVE)).status).toBe('approved');
  });

  test('it decides nothing that was delegated from a task of its own while that is stopped', async () => {
    const { lead, task, delegation, open } = await team();
    const gates = [await open(), await open({ delegation: { ...delegation, fromTask: task.id } })];
    await admin.stopTask(task.id);
    for (const { id } of gates)
      await expect(lead.decideGate(id, APPROVE)).rejects.toThrow('has been stopped');
    await admin.restartTask(task.id);
    for (const { id } of gates) expect((await lead.decideGate(id, APPROVE)).status).toBe('approved');
  });

  test('nor while a safety hold halts that task, or once it is erased', async () => {
    const { lead, task, open } = await team();
    const { id } = await open();
    const safetyHold = { reason: 'Odd', enforcement: 'stopped' };
    await lead.openGate(request({ task: { key: task.key }, safetyHold }));
    await expect(lead.decideGate(id, APPROVE)).rejects.toThrow('halted');
    await admin.stopTask(task.id);
    await admin.eraseTask(task.id, { reason: 'Asked to' });
    await expect(lead.decideGate(id, APPROVE)).rejects.toThrow('delegated it has been erased');
    expect((await admin.decideGate(id, APPROVE)).status).toBe('approved');
  });

  test('a label that takes the call from its rule bars it, though no save has withdrawn the gate', async () => {
    const { lead, worker, open } = await team({ when: "!('frozen' in labels)" });
    const { id, approval } = await open();
    expect(approval.coordinator).toBe(lead.name);
    await admin.changeAgent(worker.name, { labels: { frozen: 'yes' } });
    await expect(lead.decideGate(id, APPROVE)).rejects.toThrow('policy now rules otherwise');
  });

  test('a save refuses an unknown coordinator, the agent itself and a ring, and a pin makes none', async () => {
    const { lead, worker, open } = await team();
    const third = await admin.newAgent(leftTo(worker));
    await expect(admin.savePolicy(lead.name, leftTo({ name: 'nobody' }))).rejects.toThrow('no agent of');
    await expect(admin.savePolicy(lead.name, leftTo(lead))).rejects.toThrow('the agent itself');
    await expect(admin.savePolicy(lead.name, leftTo(third))).rejects.toThrow('through others');
    const ring = [{ name: lead.name, policy: leftTo(worker) }];
    await expect(admin.applyConfig({ agents: ring })).rejects.toThrow('through others');

    const pinned = await open();
    await admin.pinTask(pinned.task.id, { version: 2 });
    await admin.applyConfig({ agents: [...ring, { name: worker.name, policy: rules() }] });
    await expect(lead.decideGate(pinned.id, APPROVE)).rejects.toThrow('decide for each other');
  });

  test("a model's tools reach only the calls of their own task that it was shown whole", async () => {
    const { lead, task, delegation, open } = await team();
    const [list, decide] = coordinatorTools(lead, { task });
    const routine = await open();
    const others = [
      await open({ delegation: { ...delegation, fromTask: 'another-user' } }),
      await open({ ask: bash(`npm test -- ${'word '.repeat(5000)}`) }),
    ];
    expect(ids(await lead.listCoordinatedGates())).toHaveLength(3);
    expect(JSON.parse(await list.execute({}))).toMatchObject([{ gateId: routine.id, ask: TEST }]);
    for (const gateId of [...others.map(({ id }) => id), routine.id.slice(0, 8), '', 7])
      expect(await decide.execute({ gateId, verdict: 'approve' })).toContain('Nothing was decided');
    expect(await decide.execute({ gateId: routine.id, verdict: 'reject', note: 'No' })).toContain('Rejected');
    expect(ids(await lead.listCoordinatedGates())).toHaveLength(2);
  });

  test('a receipt follows its gate, and tells the source agent no ask, note or name', async () => {
    const { lead, worker, task, delegation, open } = await team();
    const gate = await open({ ask: bash('terraform destroy'), intent: 'Private' });
    await open({ delegation: { ...delegation, fromAgent: worker.name } });
    const ana = await admin.newPerson();
    await ana.decideGate(gate.id, { ...REJECT, note: 'Private' });

    const { items } = await lead.listDelegations(task.id);
    expect(items).toMatchObject([{ gateId: gate.id, status: 'rejected', decidedBy: { type: 'person' } }]);
    expect(JSON.stringify(items)).not.toMatch(new RegExp(`terraform|Private|${ana.name}`));
    expect((await ana.listDelegations(task.id)).items[0].decidedBy.name).toBe(ana.name);
    expect(await codeOf(worker.listDelegations(task.id))).toBe('not_found');
    expect(ids(await (await admin.newPerson({ agents: [lead.name] })).listDelegations(task.id))).toEqual([]);
    await admin.eraseGate(gate.id, { reason: 'Asked to' });
    expect(ids(await lead.listDelegations(task.id))).toEqual([]);
  });

  test('two source tasks whose keys look alike once masked keep their own work', async () => {
    const { lead, open } = await team();
    const keys = [SECRET, SECRET.replace('0123', '9999')];
    const tasks = await Promise.all(keys.map((key) => lead.startTask({ key })));
    const { id } = await open({ delegation: { fromAgent: lead.name, fromTask: SECRET } });
    expect((await Promise.all(tasks.map((task) => lead.listDelegations(task.id)))).map(ids)).toEqual([
      [id],
      [],
    ]);
    const lists = await Promise.all(keys.map((fromTask) => lead.listCoordinatedGates({ fromTask })));
    expect(lists.map(ids)).toEqual([[id], []]);
  });
});

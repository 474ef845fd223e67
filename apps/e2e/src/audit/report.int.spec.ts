import { startStack } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, REJECT, request, rules } from '../api.fixture';
import { Auditor } from './auditor.fixture';

jest.setTimeout(120_000);

const RELEASED_COLUMNS =
  'id,requested_at,agent,task_id,task_key,task_title,call_id,kind,summary,intent,labels,risk,status,verdict,' +
  'decided_by,decided_by_type,on_behalf_of,votes,via,decided_at,note,policy_version,policy_rule,claimed_at,' +
  'outcome,withdrawn_for,ask';
let stack, auditor, agent, ran, refused, erased, unowned;

async function report(...filters) {
  const { stdout, stderr } = await auditor.run('audit', 'export', '--csv', ...filters);
  expect(stdout || stderr).toContain(`${RELEASED_COLUMNS},`);
  const [header, ...rows] = stdout.replace('\uFEFF', '').trimEnd().split('\r\n');
  const cellsOf = (row) => [...`${row},`.matchAll(/(?:"((?:[^"]|"")*)")?,/g)].map(([, text = '']) => text);
  return rows.map((row) => Object.fromEntries(cellsOf(row).map((text, at) => [header.split(',')[at], text])));
}
const ids = async (...filters) => (await report(...filters)).map(({ id }) => id);

beforeAll(async () => {
  stack = await startStack();
  auditor = new Auditor(stack);
  const admin = new Admin(stack);
  const [ana, bo] = [await admin.newPerson({ name: 'Ana' }), await admin.newPerson({ name: 'Bo' })];
  const barred = { tool: 'Pay', ruling: 'manual', approvers: ['ops'], barOwner: true };
  await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
  agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }, barred));

  const open = (key, fields) => agent.openGate(request({ task: { key, owner: 'Cy' }, ...fields }));
  [ran, refused, erased] = [await open('ran'), await open('refused'), await open('erased')];
  for (const { id } of [ran, refused]) await ana.decideGate(id, APPROVE);
  await bo.decideGate(ran.id, APPROVE);
  await agent.claimGate(ran.id, claimOf());
  for (const { id } of [refused, erased]) await admin.decideGate(id, REJECT);
  await admin.eraseGate(erased.id, { reason: 'Asked to be forgotten' });

  // Its owner is no person here, and its approvers leave and come back.
  unowned = await open('unowned', { ask: { kind: 'tool', name: 'Pay', args: {} } });
  await admin.saveGroup('ops', { members: [] });
  await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
});
afterAll(() => stack?.stop());

describe('a CSV', () => {
  test.concurrent('of approvals has those that ran, with every voter and the owner', async () => {
    const [row] = await report('--verdict', 'approve');
    expect(row).toMatchObject({ id: ran.id, status: 'claimed', approved_by: 'Ana, Bo', owner: 'Cy' });
  });

  test.concurrent("of one person's verdicts has their votes, by when they gave them", async () => {
    const hers = ['--decided-by', 'ana', '--verdict', 'approve'];
    expect(await ids(...hers, '--decided-since', '1h')).toEqual([refused.id, ran.id, erased.id]);
    expect(await ids(...hers, '--decided-until', '1h')).toEqual([]);
  });

  test.concurrent('has a row for an erased gate, unless what is left of it rules it out', async () => {
    expect((await report()).at(-1)).toMatchObject({
      id: erased.id,
      requested_at: erased.requestedAt,
      status: 'erased',
      erased_by: 'admin',
      erased_for: 'Asked to be forgotten',
    });
    expect(await ids('--task-id', ran.task.id)).toEqual([ran.id]);
    expect(await ids('--status', 'pending')).toEqual([unowned.id]);
    expect(await auditor.json('audit', 'export', 'all.csv')).toMatchObject({ gates: 3, erased: 1 });
  });

  test.concurrent("is refused for a name that is nobody's", async () => {
    const { status, stdout, stderr } = await auditor.run('audit', 'export', '--csv', '--decided-by', 'Anna');
    expect([status > 0, stdout, stderr]).toEqual([true, '', expect.stringContaining('no such person')]);
  });
});

describe("a log in which a gate's quorum was raised, and it was stuck", () => {
  test.concurrent('verifies, with every event understood', async () => {
    auditor.write('key', (await auditor.signed()).key);
    await auditor.run('audit', 'export', 'log');
    expect(auditor.read('log')).toMatch(/quorum-raised\.v1.*gate\.stuck\.v1.*gate\.unstuck\.v1/s);
    expect(await auditor.json('audit', 'verify', 'log', '--key', 'key')).toMatchObject({
      verified: true,
      gates: { checked: 3, unchecked: 0, erased: 1 },
      unknown: { events: 0 },
    });
  });

  test.concurrent("replays, with the gate's owner", async () => {
    expect((await auditor.run('audit', 'replay', unowned.id)).stdout).toMatch(/^Owner +Cy$/m);
  });

  test.concurrent('is learnt from, with erased gates counted as such', async () => {
    auditor.write('draft.yaml', 'interactive:\n  default: allow\n');
    const of = ['--agent', agent.name];
    const simulated = await auditor.json('policy', 'simulate', 'draft.yaml', ...of);
    expect(simulated).toMatchObject({ calls: 3, erased: 1 });
    expect(await auditor.json('policy', 'suggest', ...of)).toMatchObject({ pings: 3, erased: 1 });
  });
});

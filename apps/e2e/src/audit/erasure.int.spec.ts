import { savedServers } from '@holdpoint/launcher';
import { eventually, startStack } from '@holdpoint/testing';
import { Admin, bash, claimOf, request, rules } from '../api.fixture';
import { holdpoint, logOf, sql, streamOf, tablesOf } from '../servers.fixture';
import { Auditor } from './auditor.fixture';

jest.setTimeout(120_000);

const PERSONAL = 'jane-roe-of-elm-street';
const PNG = Buffer.from(`\x89PNG\r\n\x1a\n\0\0\0\rIHDR${PERSONAL}IEND`, 'latin1');
const ask = bash(`./notify ${PERSONAL}`);
const call = request({ ask, intent: PERSONAL, userRequest: PERSONAL, labels: { for: PERSONAL } });
const claim = claimOf(ask);
let stack, auditor, admin, agent, gate, kept, imageUrl;

const tablesWith = async (text) =>
  Object.entries(await tablesOf(stack))
    .filter(([, rows]) =>
      [text, Buffer.from(text).toString('hex')].some((form) => rows.join().includes(form)),
    )
    .map(([name]) => name);

beforeAll(async () => {
  stack = await startStack({ env: { HOLDPOINT_COMPARE_EVERY_SECONDS: '1' } });
  auditor = new Auditor(stack);
  ({ admin, agent } = auditor);

  gate = await agent.openGate(call);
  await admin.decideGate(gate.id, { verdict: 'approve', note: PERSONAL });
  await agent.claimGate(gate.id, claim);
  await agent.reportOutcome(gate.id, { result: 'succeeded', summary: PERSONAL });
  kept = await auditor.gate(bash('make kept'), 'approve', { task: call.task });
  const image = await agent.uploadImage(new Blob([PNG], { type: 'image/png' }));
  const visual = await auditor.gate({ kind: 'visual', captures: [{ label: PERSONAL, after: image.id }] });
  imageUrl = stack.url + (await admin.listGateImages(visual.id)).items[0].path;

  expect((await fetch(imageUrl)).status).toBe(200);
  await admin.listGates({ q: 'roe' });
  expect(await tablesWith("'roe'")).toEqual(['gate.search']);
  expect(await tablesWith(PERSONAL)).toEqual(
    expect.arrayContaining(['gate.events', 'gate.gates', 'gate.images']),
  );
  await eventually(() => expect(auditor.brokerFilesWith(PERSONAL)).not.toEqual([]));
  auditor.write('key', (await auditor.signed()).key);
  auditor.write('before', await admin.getCheckpoint());

  expect(await auditor.run('admin', 'erase', gate.id.slice(0, 7), '--reason', 'A slip')).toMatchObject({
    status: 64,
  });
  expect(await auditor.run('admin', 'erase', gate.id, '--reason', 'Asked to be forgotten')).toMatchObject({
    status: 0,
  });
  await admin.eraseGate(visual.id, { reason: 'The screenshot shows a name' });
});
afterAll(() => stack?.stop());

test("the content is gone from every table, the screenshots and the broker's files, and nothing else is", async () => {
  expect(await tablesWith(PERSONAL)).toEqual([]);
  expect(await tablesWith("'roe'")).toEqual([]);
  expect((await fetch(imageUrl)).status).toBe(404);
  await eventually(() => expect(auditor.brokerFilesWith(PERSONAL)).toEqual([]));
  expect(stack.server.output).not.toContain(PERSONAL);
  expect((await admin.listGates()).items).toMatchObject([{ id: kept.id, status: 'claimed' }]);
});

test('the call cannot be read, opened, claimed or erased again', async () => {
  const attempts = await Promise.allSettled([
    admin.getGate(gate.id),
    admin.getReceipt(gate.id),
    agent.openGate(call),
    agent.claimGate(gate.id, claim),
    agent.claimGate(gate.id, claimOf(ask)),
    admin.eraseGate(gate.id, { reason: 'Again' }),
  ]);
  expect(attempts.map(({ reason }) => reason?.code)).toEqual(Array(6).fill('erased'));
});

test('only an admin erases, and only a gate that has ended', async () => {
  const { id } = await agent.openGate(request());
  await expect(admin.eraseGate(id, { reason: 'Too soon' })).rejects.toMatchObject({ code: 'not_settled' });
  await admin.decideGate(id, { verdict: 'approve' });
  await expect(admin.eraseGate(id, { reason: 'Unclaimed' })).rejects.toMatchObject({ code: 'not_settled' });
  await expect(agent.eraseGate(kept.id, { reason: 'Mine' })).rejects.toMatchObject({ code: 'forbidden' });
});

test('the log still verifies, against a checkpoint from before too, and says who erased and why', async () => {
  await auditor.run('audit', 'export', 'log');
  const [verified, story, state] = await Promise.all([
    auditor.json('audit', 'verify', 'log', '--key', 'key', '--against', 'before'),
    auditor.offline('audit', 'replay', gate.id, '--from', 'log'),
    auditor.compared(),
  ]);
  expect(verified).toMatchObject({ verified: true, gates: { checked: 2, erased: 2 }, notErased: [] });
  expect(verified.erasures[0]).toMatchObject({ gateId: gate.id, reason: 'Asked to be forgotten' });
  expect(story.stdout).toContain('erased by admin via cli: Asked to be forgotten');
  expect(state).toMatchObject({ status: 'verified', alerts: [] });
});

test('a rebuild gives the read tables as they are', async () => {
  const readTables = async () => {
    const tables = await tablesOf(stack);
    return ['gates', 'tasks', 'messages', 'directory', 'policies'].map((name) => tables[`gate.${name}`]);
  };
  const live = await readTables();
  const rebuilt = await holdpoint(['admin', 'rebuild', '--data', stack.folder], {
    DATABASE_URL: stack.databaseUrl,
  });
  expect(rebuilt).toMatchObject({ exitCode: 0 });
  expect(await readTables()).toEqual(live);
});

test('after a SIGKILL a wiped broker gets tombstones, and the tree is the same, also when it is built again', async () => {
  const [{ origin, checkpoint }, note] = [await auditor.signed(), await admin.getCheckpoint()];
  await auditor.killAndWipeBroker();
  const log = await logOf(stack);
  await eventually(async () => expect(await streamOf(savedServers(stack.folder).natsUrl)).toEqual(log));
  expect(log.filter((line) => line.includes('erasedLeafHash'))).toHaveLength(6);
  expect(auditor.brokerFilesWith(PERSONAL)).toEqual([]);
  expect(await admin.getCheckpoint()).toBe(note);

  await sql(stack, 'UPDATE audit.trees SET retired_at = now()');
  const again = await auditor.signed();
  expect(again.origin).not.toBe(origin);
  expect(again.checkpoint).toMatchObject({ size: checkpoint.size, root: checkpoint.root });
});

describe('a task', () => {
  const NAME = 'zoltanvarga';
  const task = { key: `for-${NAME}`, title: `Refund ${NAME}` };
  const pay = { kind: 'tool', name: 'pay', args: { to: NAME } };
  const paid = request({ task, ask: pay, userRequest: NAME });
  const build = { ...bash('npm test'), context: { cwd: '/srv/shop' } };
  let owner, payer, taskId, bystander;

  beforeAll(async () => {
    owner = new Admin(stack);
    const limit = { max: 2, withinSeconds: 3600, per: 'tool' };
    payer = await owner.newAgent(rules({ tool: 'pay', ruling: 'allow', limit }));
    const first = await payer.openGate(paid);
    taskId = first.task.id;
    await payer.claimGate(first.id, claimOf(pay));
    await owner.eraseGate(first.id, { reason: 'By itself' });
    const granted = await payer.openGate(request({ task, ask: build, intent: NAME }));
    await owner.decideGate(granted.id, { verdict: 'approve', grant: 'project', note: NAME });
    bystander = await payer.openGate(request({ ask: build }));
    await payer.openGate(request({ ask: { ...pay, args: {} } }));
    const image = await payer.uploadImage(new Blob([PNG, NAME], { type: 'image/png' }));
    await payer.openGate(
      request({ task, ask: { kind: 'visual', captures: [{ label: 'Page', after: image.id }] } }),
    );
    await owner.sendMessage(taskId, { text: `Write to ${NAME}` });
  });

  test('is found by its text, and erased once it has ended or been stopped', async () => {
    const erase = (typed = task.key) =>
      auditor.run('admin', 'erase', '--task', typed, '--reason', 'He asked');
    expect(bystander.status).toBe('approved');
    expect((await auditor.run('search', 'ZoltanVarga')).stdout).toMatch(/Tasks \(1\)[^]*Gates \(2\)/);
    expect((await erase()).stderr).toContain('Stop it');
    await owner.stopTask(taskId, { note: NAME });
    await expect(payer.eraseTask(taskId, { reason: 'Mine' })).rejects.toMatchObject({ code: 'forbidden' });
    expect(await erase(taskId.slice(0, 7))).toMatchObject({ status: 64 });
    await eventually(() => expect(auditor.brokerFilesWith(NAME)).not.toEqual([]));
    auditor.write('key', (await auditor.signed()).key);
    auditor.write('before', await admin.getCheckpoint());

    expect((await erase()).stdout).toContain('with 2 gates');
    expect(await tablesWith(NAME)).toEqual([]);
    await eventually(() => expect(auditor.brokerFilesWith(NAME)).toEqual([]));
    expect((await auditor.run('search', NAME)).stdout).toContain('Nothing matches');
  });

  test('leaves a log that verifies and replays, though another task passed under its grant', async () => {
    await auditor.run('audit', 'export', 'after');
    const [verified, replayed, state] = await Promise.all([
      auditor.json('audit', 'verify', 'after', '--key', 'key', '--against', 'before'),
      auditor.json('audit', 'replay', '--from', 'after'),
      auditor.compared(),
    ]);
    expect(verified).toMatchObject({
      verified: true,
      erasedTasks: { newest: [{ taskId, reason: 'He asked' }] },
    });
    expect(replayed).toMatchObject({ ended: { erased: 5 }, stoppedTasks: [], lastingGrants: [] });
    expect(state).toMatchObject({ status: 'verified', alerts: [] });
  });

  test('never runs again, loses its grant and gives no limit back, also after a rebuild', async () => {
    const readTables = async () => {
      const tables = await tablesOf(stack);
      const names = ['gates', 'tasks', 'messages', 'lasting_grants', 'limit_uses', 'limit_series'];
      return names.map((name) => tables[`gate.${name}`]);
    };
    const live = await readTables();
    await holdpoint(['admin', 'rebuild', '--data', stack.folder], { DATABASE_URL: stack.databaseUrl }).then(
      (rebuilt) => expect(rebuilt).toMatchObject({ exitCode: 0 }),
    );
    expect(await readTables()).toEqual(live);

    const attempts = await Promise.allSettled([
      payer.openGate(paid),
      payer.openGate(request({ task })),
      payer.startTask(task),
      payer.restartTask(taskId),
      owner.getTask(taskId),
      owner.sendMessage(taskId, { text: 'Hello' }),
      owner.eraseTask(taskId, { reason: 'Again' }),
    ]);
    expect(attempts.map(({ reason }) => reason?.code)).toEqual(Array(7).fill('erased'));
    expect((await payer.listTasks()).items.map(({ id }) => id)).not.toContain(taskId);
    for (const ask of [build, pay])
      expect(await payer.openGate(request({ ask }))).toMatchObject({ status: 'pending' });
  });
});

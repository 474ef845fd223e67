import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { eventually, startStack, tempFolder } from '@holdpoint/testing';
import { APPROVE, bash, claimOf, codeOf, request } from '../api.fixture';
import { holdpoint, sql, tablesOf } from '../servers.fixture';
import { Auditor } from './auditor.fixture';

jest.setTimeout(120_000);

const PERSONAL = 'jane-roe-of-elm-street';
const ask = { ...bash(`make ${PERSONAL}`), context: { cwd: '/srv/shop' } };
const call = request({ task: { key: PERSONAL, title: PERSONAL }, ask, userRequest: PERSONAL.repeat(9) });
const archive = join(tempFolder(), 'not', 'there', 'yet');
let stack, auditor, admin, agent, gate, waiting, pruned;

const operate = (...args) =>
  holdpoint(['admin', ...args, '--data', stack.folder], { DATABASE_URL: stack.databaseUrl });
const verify = (...args) =>
  auditor.offline('audit', 'verify', 'log', '--key', 'key', '--against', 'kept', ...args);

beforeAll(async () => {
  stack = await startStack({ env: { HOLDPOINT_COMPARE_EVERY_SECONDS: '1' } });
  auditor = new Auditor(stack);
  ({ admin, agent } = auditor);

  // A task that gives a grant, which one that stays has used.
  const test = { ...bash('npm test'), context: ask.context };
  const giver = await agent.openGate(request({ task: call.task, ask: test }));
  await admin.decideGate(giver.id, { ...APPROVE, grant: 'project' });
  expect((await agent.openGate(request({ ask: test }))).decision.by.type).toBe('grant');
  await admin.revokeLastingGrant((await admin.listLastingGrants()).items[0].id);

  gate = await agent.openGate(call);
  waiting = await agent.openGate(request());
  auditor.write('key', (await auditor.signed()).key);
  auditor.write('kept', await admin.getCheckpoint());
  await admin.decideGate(gate.id, { ...APPROVE, note: PERSONAL });
  await agent.claimGate(gate.id, claimOf(ask));
  await agent.sendMessage(gate.task.id, { text: PERSONAL });
  await agent.endTask(gate.task.id);
  auditor.write('receipt', JSON.stringify(await admin.getReceipt(gate.id)));

  pruned = await operate('prune', '--before', new Date().toISOString(), '--archive', archive, '--shrink');
  await auditor.run('audit', 'export', 'log');
});
afterAll(() => stack?.stop());

test('an ended task is gone from every table, and what is open goes on', async () => {
  expect(pruned).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('pruned 1 task, 2 gates') });
  expect(pruned.stdout).toContain('Kept 2 with an open gate');
  expect(JSON.stringify(await tablesOf(stack))).not.toContain(PERSONAL);
  await admin.decideGate(waiting.id, APPROVE);
  expect((await agent.claimGate(waiting.id, claimOf())).status).toBe('claimed');
});

test("its text leaves the broker's files too", async () => {
  await eventually(() => expect(auditor.brokerFilesWith(PERSONAL)).toEqual([]), { timeoutMs: 60_000 });
});

test('the log verifies against an older checkpoint, and says what was pruned and by whom', async () => {
  const { status, stdout } = await verify();
  expect({ status, stdout }).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Pruned +2 gates of 1 task/),
  });
  expect(stdout).toContain(`by ${userInfo().username}@`);
  expect(await auditor.offline('audit', 'verify', 'receipt', '--key', 'key')).toMatchObject({ status: 0 });
  expect((await auditor.offline('audit', 'replay', gate.id, '--from', 'log')).stderr).toContain(
    'was pruned at',
  );
});

test('with the archive, verify and replay see all of it', async () => {
  const report = JSON.parse((await verify('--archive', archive, '--json')).stdout);
  expect(report).toMatchObject({ verified: true, gates: { checked: 4 }, pruned: { gates: 2, hidden: 0 } });
  expect((await auditor.run('audit', 'replay', gate.id, '--archive', archive)).stdout).toContain(PERSONAL);
});

test('a report and a simulation say that gates are missing, unless none can be', async () => {
  auditor.write('draft.yaml', 'interactive:\n  default: manual\n');
  const simulate = (...args) =>
    auditor.json('policy', 'simulate', 'draft.yaml', '--agent', gate.agent, ...args);
  const since = ['--since', new Date().toISOString()];
  const [all, recent, partial, whole] = await Promise.all([
    auditor.run('audit', 'export', '--csv'),
    auditor.run('audit', 'export', '--csv', ...since),
    simulate(),
    simulate('--archive', archive),
  ]);
  expect(all.stdout).toMatch(/were pruned.*"pruned",+\r\n$/);
  expect(recent).toMatchObject({ status: 0, stdout: expect.not.stringContaining('pruned') });
  // One passed under a grant whose task is gone.
  expect(partial).toMatchObject({ calls: 2, changed: 0, ...(await admin.getRetention()) });
  expect(whole).toMatchObject({ calls: 4, changed: 0, prunedBefore: null });
});

test('a gate can be taken out of an archive, and nothing can be changed in one', async () => {
  const [name] = readdirSync(archive);
  const lines = gunzipSync(readFileSync(join(archive, name)))
    .toString()
    .split('\n');
  const verifyWith = (some) => {
    const folder = join(tempFolder(), 'archive');
    mkdirSync(folder);
    writeFileSync(join(folder, name.replace('.gz', '')), some.join('\r\n'));
    return verify('--archive', folder);
  };
  const [without, changed] = await Promise.all([
    verifyWith(lines.filter((line) => !line.includes(`"subject":"${gate.id}"`))),
    verifyWith(lines.map((line) => line.replace('"approve"', '"reject"'))),
  ]);
  expect(without).toMatchObject({ status: 0, stdout: expect.stringContaining('3 pruned events') });
  expect(changed).toMatchObject({ status: 65, stdout: expect.stringContaining('The file was changed') });
});

test('a backup brings back the pruned log, under a new origin, and the call stays spent', async () => {
  const file = join(tempFolder(), 'backup');
  await stack.server.stop();
  expect(await operate('backup', file)).toMatchObject({ exitCode: 0 });
  expect(await operate('restore', file, '--overwrite')).toMatchObject({ exitCode: 0 });
  await stack.server.start();
  expect(await codeOf(agent.openGate(call))).toBe('erased');
  expect(await auditor.compared()).toMatchObject({ status: 'verified', alerts: [] });
  await auditor.run('audit', 'export', 'log');
  expect(await verify('--archive', archive)).toMatchObject({ status: 0 });
});

test('audit-service finds a row that was removed as if by a pruning which does not name it', async () => {
  await sql(
    stack,
    `SET holdpoint.pruning = on;
     WITH gone AS (DELETE FROM gate.events WHERE position = 2 RETURNING body)
     INSERT INTO gate.pruned SELECT 'default', 0, 3, '\\x02' || sha256('\\x00' || convert_to(body, 'UTF8')) FROM gone`,
  );
  await eventually(async () =>
    expect((await admin.getAuditState()).alerts).toMatchObject([
      { kind: 'unexplained_tombstone', position: 2 },
    ]),
  );
});

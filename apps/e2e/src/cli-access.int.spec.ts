import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { cleanEnvironment, eventually, HOLDPOINT_BIN, startStack } from '@holdpoint/testing';
import { CliProcess } from './cli.fixture';

let stack, admin;
const start = (...args) => new CliProcess(args, { env: { HOLDPOINT_DATA: stack.folder } });
const holdpoint = (...args) => start(...args).done;
const environment = () => ({
  ...cleanEnvironment(),
  HOLDPOINT_DATA: stack.folder,
  NODE: process.execPath,
  BIN: HOLDPOINT_BIN,
});

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
});
afterEach(() => CliProcess.killAll());
afterAll(() => stack?.stop());

/** A person, a group of one and an agent of that name, whose gates wait for that group. */
async function team(name, gates = 1) {
  await admin.addPerson({ name, roles: ['approver'] });
  await admin.saveGroup(`${name}s`, { members: [name] });
  const agent = new Holdpoint({ url: stack.url, token: (await admin.addAgent({ name })).token });
  const rules = [{ tool: 'pay', ruling: 'manual', approvers: [`${name}s`] }];
  await admin.savePolicy(name, { interactive: { default: 'manual', rules } });
  const ask = { kind: 'tool', name: 'pay', args: {} };
  const open = (_, index) => agent.openGate({ task: { key: `t${index}` }, callId: 'c', ask });
  return (await Promise.all(Array.from({ length: gates }, open))).map(({ id }) => id);
}

test('a removal lists what it affects and goes ahead, and its stuck gates are listed and reassigned', async () => {
  const ids = await team('leaver', 3);
  await admin.changeAgent('leaver', { labels: { env: 'prod' } });
  expect((await holdpoint('agents', 'change', 'leaver', '--owner', 'leaver')).stdout).toContain(
    'owned by leaver, env=prod',
  );
  const removal = await holdpoint('people', 'remove', 'leaver');
  expect(removal).toMatchObject({ status: 0, stdout: 'Removed leaver\n' });
  expect(removal.stderr).toMatch(
    new RegExp(`interactive rule 1[^]*${ids[0].slice(0, 8)}[^]*leaver loses its owner`),
  );
  expect((await holdpoint('approvals', 'stuck')).stdout).toContain('Stuck gates (3)');

  const to = ['--to', 'admin', '--reason', 'Gone'];
  expect((await holdpoint('reassign', ...to)).status).toBe(64);
  await admin.decideGate(ids[0], { verdict: 'reject' });
  const some = await holdpoint('reassign', ids[0], ids[1], ...to, '--json');
  expect([some.status, JSON.parse(some.stdout)]).toMatchObject([
    73,
    { reassigned: [ids[1]], refused: [{ gateId: ids[0] }] },
  ]);
  expect((await holdpoint('reassign', '--stuck', ...to)).stdout).toContain(
    `Reassigned ${ids[2].slice(0, 8)}`,
  );
  expect((await admin.listGates({ stuck: true })).items).toEqual([]);
});

test.each([
  ['demoted', ['people', 'change', 'demoted', '--role', 'auditor']],
  ['replaced', ['groups', 'set', 'replaceds', 'admin']],
  ['disbanded', ['groups', 'remove', 'disbandeds']],
])('the rules of one who is %s are listed', async (name, args) => {
  await team(name);
  expect(await holdpoint(...args)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`agent ${name}, interactive rule 1`),
  });
});

test('on a terminal a removal that affects something asks first', async () => {
  await team('asked');
  for (const [answer, status] of [
    ['', 77],
    ['y', 0],
  ]) {
    const child = spawn('script', ['-qec', '"$NODE" "$BIN" people remove asked', '/dev/null'], {
      env: environment(),
    });
    let shown = '';
    child.stdout.on('data', (text) => (shown += text));
    const closed = once(child, 'close');
    await eventually(() => expect(shown).toContain('Go ahead?')).finally(() =>
      child.stdin.write(`${answer}\n`),
    );
    expect((await closed)[0]).toBe(status);
    expect((await admin.listPeople()).items.some(({ name }) => name === 'asked')).toBe(status !== 0);
  }
});

test('the list of tokens marks the one in use, and says when each was last used', async () => {
  await admin.issueToken({ holder: { type: 'person', name: 'admin' }, label: 'spare' });
  await eventually(async () =>
    expect((await holdpoint('tokens', 'list')).stdout).toMatch(
      /LAST USED.*\n.*no record +spare\n[^]*admin \(this token\).*UTC.*UTC/,
    ),
  );
});

test("run names its task's owner, which the gate shows", async () => {
  const id = await start('run', '--owner', 'lead@example.com', 'true').prints(/holdpoint approve (\w+)/);
  expect((await holdpoint('show', id)).stdout).toMatch(/Owner +│ lead@example.com/);
});

test('run refuses an argument that is not UTF-8, and passes a real U+FFFD on', async () => {
  const { token } = await admin.addAgent({ name: 'bytes' });
  await admin.savePolicy('bytes', { interactive: { default: 'allow', rules: [] } });
  const echo = (bytes) =>
    spawnSync('sh', ['-c', `exec "$NODE" "$BIN" run -- echo '' "$(printf '${bytes}')" ''`], {
      env: { ...environment(), HOLDPOINT_TOKEN: token },
      encoding: 'utf8',
    });
  expect(echo('caf\\351')).toMatchObject({
    status: 65,
    stdout: '',
    stderr: expect.stringContaining('not UTF-8'),
  });
  expect((await admin.listGates({ agent: 'bytes' })).items).toEqual([]);
  expect(echo('caf\\357\\277\\275')).toMatchObject({ status: 0, stdout: ' caf\ufffd \n' });
});

test('an absence is set, listed and ended, and its cover decides', async () => {
  const [id] = await team('traveller');
  const set = await holdpoint('absence', 'set', 'traveller', '--until', '14d', '--cover', 'admin');
  expect(set.stdout).toMatch(/^Saved: admin covers for traveller until \d{4}-/);
  const [listed] = await Promise.all([holdpoint('absence', 'list'), holdpoint('approve', id)]);
  expect(listed.stdout).toMatch(/traveller +admin/);
  expect((await holdpoint('show', id)).stdout).toContain('by admin for traveller via cli');
  await holdpoint('absence', 'end', 'traveller');
  expect((await admin.listAbsences()).items).toEqual([]);
});

test("a draft's limit and clock are tried by policy test and policy simulate", async () => {
  await team('payer', 3);
  const file = join(stack.folder, 'draft.yaml');
  const rule =
    '{ tool: pay, when: now.getFullYear() > 2020, ruling: allow, limit: { max: 2, withinSeconds: 3600 } }';
  writeFileSync(file, `interactive:\n  default: deny\n  rules:\n    - ${rule}\n`);
  const test = (...more) =>
    holdpoint('policy', 'test', '--agent', 'payer', '--file', file, '--tool', 'pay', ...more);
  const [today, then, simulated] = await Promise.all([
    test(),
    test('--at', '2020-01-31T09:00Z'),
    holdpoint('policy', 'simulate', file, '--agent', 'payer', '--json'),
  ]);
  expect(today.stdout).toMatch(/approved at once[^]*1 of 2 used/);
  expect(then.stdout).toContain('rejected at once');
  expect(JSON.parse(simulated.stdout).wouldBe).toMatchObject({ allow: 2, deny: 1 });
});

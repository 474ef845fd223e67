import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, freePort, startStack, tcpProxy, tempFolder } from '@holdpoint/testing';
import { CliProcess } from './cli.fixture';

const APPROVE_HINT = /holdpoint approve (\w+)/;
let stack, admin, agent, cwd;
let calls = 0;

const start = (args, env = {}) =>
  new CliProcess(args, { cwd, env: { HOLDPOINT_DATA: stack.folder, ...env } });
const holdpoint = (...args) => start(args).done;
const json = async (...args) => JSON.parse((await holdpoint(...args, '--json')).stdout);
const as = (token, url = stack.url) => ({ HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token });
const gateAt = async (idPrefix) => (await admin.listGates({ idPrefix })).items[0];
const shell = (command) => ({ kind: 'tool', name: 'Bash', args: { command } });
const open = (ask, key = `task-${calls}`, by = agent) =>
  by.openGate({ task: { key }, callId: `call-${calls++}`, ask, onBusy: 'join' });

async function waiting(args, env) {
  const runner = start(['run', ...args], env);
  return { runner, gate: await gateAt(await runner.prints(APPROVE_HINT)) };
}

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  agent = new Holdpoint({ url: stack.url, token: stack.agentToken });
});
beforeEach(() => void (cwd = tempFolder()));
afterEach(() => CliProcess.killAll());
afterAll(() => stack?.stop());

describe('run', () => {
  test('blocks, is listed, and runs once when it is approved by a prefix', async () => {
    const { runner, gate } = await waiting(['--', 'touch', 'x']);
    expect((await holdpoint('approvals')).stdout).toMatch(new RegExp(`${gate.id.slice(0, 8)}.*touch x`));
    expect(existsSync(join(cwd, 'x'))).toBe(false);

    expect(await holdpoint('approve', gate.id.slice(0, 5), 'go', 'on')).toMatchObject({ status: 0 });
    expect(await runner.done).toMatchObject({ status: 0, stdout: '' });
    expect(existsSync(join(cwd, 'x'))).toBe(true);
    expect(await admin.getGate(gate.id)).toMatchObject({
      ask: { name: 'shell', args: { command: ['touch', 'x'] } },
      decision: { via: 'cli', note: 'go on' },
      claim: { outcome: { result: 'succeeded' } },
    });
    expect((await admin.getTask(gate.task.id)).status).toBe('ended');
  });

  test('exits 77 after a reject, says who and why, and runs nothing', async () => {
    const { runner, gate } = await waiting(['--task', 'named', '--', 'touch', 'x']);
    await holdpoint('reject', gate.id, 'not', 'today');
    expect(await runner.done).toMatchObject({
      status: 77,
      stderr: expect.stringMatching(/rejected by admin via cli\n.*not today/),
    });
    expect(existsSync(join(cwd, 'x'))).toBe(false);
    expect((await admin.getTask(gate.task.id)).status).toBe('active');
  });

  test('exits 77 on an expiry, which names no person', async () => {
    const { status, stderr } = await holdpoint('run', '--timeout', '1', '--', 'touch', 'x');
    expect([status, stderr.split('\n').at(-2)]).toEqual([
      77,
      'holdpoint: not run: expired: its deadline passed with no decision',
    ]);
  });

  test.each([
    [['sh', '-c', 'read word; echo "$word:$HOLDPOINT_TOKEN"; exit 3'], 3, 'in:\n'],
    [['no-such-program'], 127, ''],
  ])(
    '%j gets the streams but not the token, and its status is passed on',
    async (command, status, stdout) => {
      const { runner, gate } = await waiting(['--', ...command], as(stack.agentToken));
      runner.type('in\n');
      await admin.decideGate(gate.id, { verdict: 'approve' });
      expect(await runner.done).toMatchObject({ status, stdout });
      expect((await admin.getGate(gate.id)).claim.outcome.result).toBe('failed');
    },
  );

  test('passes a signal on to the command', async () => {
    const { runner, gate } = await waiting(['--', 'sh', '-c', 'echo "up$?"; exec cat']);
    await admin.decideGate(gate.id, { verdict: 'approve' });
    await runner.prints('up0');
    runner.child.kill('SIGTERM');
    expect((await runner.done).status).toBe(143);
    expect((await admin.getGate(gate.id)).claim.outcome.summary).toBe('killed by SIGTERM');
  });

  test('leaves no live gate when it is interrupted or killed', async () => {
    const [interrupted, killed] = await Promise.all([
      waiting(['--task', 'ctrl-c', 'true']),
      waiting(['--lease', '2', 'true']),
    ]);
    interrupted.runner.child.kill('SIGINT');
    killed.runner.child.kill('SIGKILL');
    expect((await interrupted.runner.done).status).toBe(130);
    expect((await admin.getGate(interrupted.gate.id)).withdrawal.reason).toBe('agent_ended');
    expect((await admin.getGate(killed.gate.id, { waitSeconds: 40 })).withdrawal.reason).toBe('runner_lost');
  });

  test('waits through an outage, and says so', async () => {
    const proxy = await tcpProxy(Number(new URL(stack.url).port));
    const { runner, gate } = await waiting(
      ['touch', 'x'],
      as(stack.agentToken, `http://127.0.0.1:${proxy.port}`),
    );
    proxy.cut();
    await runner.prints('waiting until it is back');
    await admin.decideGate(gate.id, { verdict: 'approve' });
    proxy.heal();
    expect(await runner.done.finally(() => proxy.close())).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Holdpoint is back'),
    });
  });

  test('gives up on a server that was never there', async () => {
    const env = as(stack.agentToken, `http://127.0.0.1:${await freePort()}`);
    const { status, stderr } = await start(['run', '--connect-timeout', '1', 'touch', 'x'], env).done;
    expect([status, stderr]).toEqual([69, expect.stringContaining('the connection was refused')]);
  });
});

describe('deciding', () => {
  test('a prefix that also matches a settled gate decides nothing', async () => {
    const byFirstCharacter = new Map();
    let gate = await open(shell('make'));
    for (; !byFirstCharacter.has(gate.id[0]); gate = await open(shell('make'))) {
      byFirstCharacter.set(gate.id[0], await agent.withdrawGate(gate.id));
    }
    const { status, stderr } = await holdpoint('approve', gate.id[0]);
    expect([status, stderr]).toEqual([
      64,
      expect.stringContaining('matches more than one gate, so nothing was done'),
    ]);
    expect((await admin.getGate(gate.id)).status).toBe('pending');
  });

  test('approvals filters by a word, and refuses one that it does not know', async () => {
    const step = await open({ kind: 'workflow', workflow: 'payroll', step: 'send' });
    const plan = await open({ kind: 'plan', text: 'Read' });
    const [wrong, workflow, tool] = await Promise.all([
      holdpoint('approvals', 'wokflow'),
      json('approvals', '--filter=workflow'),
      json('tool-approvals'),
    ]);
    expect(wrong).toEqual({
      status: 64,
      stdout: '',
      stderr: 'error: "wokflow" is not a filter. Use one of: all, tool, workflow, stuck.\n',
    });
    expect(workflow.items.map(({ id }) => id)).toEqual([step.id]);
    expect(tool.items.map(({ id }) => id)).toContain(plan.id);
    expect(tool.items.map(({ id }) => id)).not.toContain(step.id);
  });

  test('show spells out what would hide text', async () => {
    const { id } = await open(shell(`ls\u200b\u202e\u{e0100}\x1b[2K\r${' '.repeat(500)}x`));
    expect((await holdpoint('show', id)).stdout).toContain(
      'ls⟨U+200B⟩⟨U+202E⟩⟨U+E0100⟩⟨ESC⟩[2K⟨CR⟩⟨500 spaces⟩x',
    );
  });

  test('a masked note, a repeat and a conflict are each told', async () => {
    const { id } = await open(shell('make'));
    const first = await holdpoint('approve-tool', id, 'use postgres://app:hunter2hunter2@db/app');
    expect(first.stdout).toContain('was masked');
    expect(first.stdout).not.toContain('hunter2');
    const [repeat, conflict] = await Promise.all([
      holdpoint('approve', id),
      holdpoint('reject', id, '--json'),
    ]);
    expect(repeat).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('was already approved by admin'),
    });
    expect([conflict.status, JSON.parse(conflict.stderr).error.code]).toEqual([73, 'already_settled']);
  });

  test('reject --suggest makes an offer, which a waiting command prints and does not run', async () => {
    const { runner, gate } = await waiting(['--', 'touch', 'x']);
    const { stdout } = await holdpoint('reject', gate.id, '--suggest', 'command=["touch","y"]', 'not', 'x');
    expect(stdout).toMatch(/Rejected[^]*not x[^]*command: \["touch","x"\] → \["touch","y"\]/);
    expect(await runner.done).toMatchObject({ status: 77, stderr: expect.stringContaining('["touch","y"]') });
    expect((await holdpoint('show', gate.id)).stdout).toContain('The offer has lapsed');
  });

  test('approve takes answers, a mode and a grant, which can be revoked', async () => {
    const question = await open({
      kind: 'question',
      questions: [{ id: 'q', text: 'Where?', options: [{ label: 'East' }, { label: 'West' }] }],
    });
    const [plan, tool] = [await open({ kind: 'plan', text: 'Read' }), await open(shell('npm test'))];
    const decided = await Promise.all([
      json('approve', question.id, '--answer', '2'),
      json('approve', plan.id, '--mode', 'accept_edits'),
      json('approve', tool.id, '--grant'),
    ]);
    expect(decided.map(({ decision }) => decision)).toMatchObject([
      { answers: { q: ['West'] } },
      { mode: 'accept_edits' },
      { grant: true },
    ]);
    expect((await holdpoint('grants', 'list')).stdout).toContain("runs this project's tests");
    await holdpoint('grants', 'revoke', tool.id.slice(0, 8));
    expect((await admin.getTask(tool.task.id)).grants).toEqual([]);
  });

  test('approve --always gives a grant for the project, which is listed with its uses and revoked', async () => {
    const ask = { ...shell('npm test'), context: { cwd: '/srv/always' } };
    const gate = await open(ask);
    expect((await holdpoint('approve', gate.id, '--always')).stdout).toContain('in /srv/always: any call');
    expect((await open(ask)).decision.by.type).toBe('grant');
    expect((await holdpoint('grants', 'list')).stdout).toMatch(
      /\/srv\/always +admin, .* 1 time +in 30 d +any call/,
    );
    await holdpoint('grants', 'revoke', gate.id.slice(0, 8));
    expect((await open(ask)).status).toBe('pending');
  });

  test('a task is explained, messaged, stopped and restarted by its key', async () => {
    await admin.decideGate((await open(shell('make old'), 'run-42')).id, {
      verdict: 'reject',
      note: 'too old',
    });
    const { task } = await open(shell('make new'), 'run-42');
    const [why, tasks] = await Promise.all([
      holdpoint('why', 'run-42'),
      holdpoint('tasks'),
      holdpoint('intervene', 'run-42', 'slow', 'down'),
    ]);
    expect(why.stdout).toMatch(
      /Waiting for a decision on 1 gate[^]*make new[^]*What failed[^]*too old[^]*make old/,
    );
    expect(tasks.stdout).toMatch(/waits on 1 gate.*run-42/);
    expect((await agent.listMessages(task.id)).items).toMatchObject([{ text: 'slow down' }]);

    await holdpoint('stop', 'run-42', 'enough');
    expect(await holdpoint('run', '--task', 'run-42', 'true')).toMatchObject({
      status: 77,
      stderr: expect.stringMatching(/stopped by admin\n.*enough/),
    });
    const changes = ['--prompt', 'Make it gently', '--config', 'model=small', '--config', 'effort='];
    const { stdout } = await holdpoint('restart', task.id.slice(0, 8), ...changes);
    expect(stdout).toMatch(/^Restarted task .*\n.*Make it gently\n.*model=small\n$/);
    expect((await admin.getTask(task.id)).status).toBe('active');
  });
});

describe('follow', () => {
  const promptOf = ({ id }) => `Approve ${id.slice(0, 8)}?`;

  test('offers old and new gates, and only a verdict typed after a gate was shown decides it', async () => {
    const old = await open(shell('make old'), 'followed');
    const follower = start(['follow', 'followed']);
    follower.type('yes\n');
    await follower.prints(promptOf(old));
    follower.type('yes, but wait\n');
    await follower.prints('Nothing was decided or sent');
    expect((await admin.getGate(old.id)).status).toBe('pending');

    follower.type('No use staging\nye');
    await follower.prints('Rejected');
    const fresh = await open(shell('make new'), 'followed');
    await follower.prints(promptOf(fresh));
    follower.type('s\n');
    await follower.prints(/make new[^]*begun before this gate was shown/);
    await admin.decideGate(fresh.id, { verdict: 'reject' });
    await follower.prints('rejected by admin via api');

    const question = await open({ kind: 'question', questions: [{ id: 'q', text: 'Sure?' }] }, 'followed');
    await follower.prints(`Answer ${question.id.slice(0, 8)}`);
    follower.type('no\n');
    expect((await admin.getGate(question.id, { waitSeconds: 20 })).decision).toMatchObject({
      verdict: 'approve',
      answers: { q: ['no'] },
    });
    expect((await admin.getGate(old.id)).decision).toMatchObject({
      verdict: 'reject',
      note: 'use staging',
      via: 'cli',
    });
    follower.child.kill('SIGINT');
    expect((await follower.done).status).toBe(0);
  });

  test('with --json prints an event a line, and stops quietly when its reader does', async () => {
    const follower = start(['follow', '--json']);
    await follower.prints('"connected"');
    const gate = await open(shell('make'));
    await follower.prints(/gate\.requested.*\n/);
    expect(
      follower.stdout
        .trim()
        .split('\n')
        .map((row) => JSON.parse(row).subject),
    ).toContain(gate.id);
    follower.child.stdout.destroy();
    await open(shell('make'));
    expect(await follower.done).toMatchObject({ status: 0, stderr: expect.not.stringContaining('EPIPE') });
  });
});

describe('administration', () => {
  test('people, groups and agents are set up, and a quorum is reached after a reassignment', async () => {
    const deployer = await json('agents', 'add', 'deployer', '--label', 'env=prod');
    const onCall = await json('people', 'add', 'on-call', '--agent', 'deployer');
    await holdpoint('groups', 'set', 'sre', 'on-call', 'admin');
    const gate = await open(
      shell('make'),
      'deploy',
      new Holdpoint({ url: stack.url, token: deployer.token }),
    );
    expect(gate.labels).toEqual({ env: 'prod' });

    await holdpoint('reassign', gate.id, '--to', 'sre', '--quorum', '2', '--reason', 'Big');
    expect((await start(['approve', gate.id], as(onCall.token)).done).stdout).toContain(
      'not approved yet, and waits for sre (1 of 2 approvals)',
    );
    expect(await json('approve', gate.id)).toMatchObject({ status: 'approved', effect: 'decided' });

    await Promise.all([
      holdpoint('people', 'change', 'on-call', '--role', 'auditor', '--all-agents'),
      holdpoint('agents', 'change', 'deployer', '--label', 'env=dev'),
    ]);
    const lists = await Promise.all(['people', 'groups', 'agents'].map((what) => holdpoint(what, 'list')));
    expect(lists.map(({ stdout }) => stdout).join('')).toMatch(
      /on-call +auditor +all[^]*sre .*on-call[^]*deployer.*env=dev/,
    );
    expect(await json('agents', 'nats-user', 'deployer')).toMatchObject({
      requestPrefix: 'holdpoint.v1.default.deployer',
    });

    const removals = [
      ['agents', 'remove', 'deployer'],
      ['groups', 'remove', 'sre'],
      ['people', 'remove', 'on-call'],
    ];
    for (const args of removals) expect(await holdpoint(...args)).toMatchObject({ status: 0 });
    expect((await start(['whoami'], as(onCall.token)).done).status).toBe(77);
  });

  test('a token works until it is revoked, and a secret typed for its id is not repeated', async () => {
    const { id, token } = await json(
      'tokens',
      'issue',
      '--agent',
      'default',
      '--label',
      'ci',
      '--expires',
      '2h',
    );
    const [me, list, mistaken] = await Promise.all([
      start(['whoami'], as(token)).done,
      holdpoint('tokens', 'list'),
      holdpoint('tokens', 'revoke', token),
    ]);
    expect(me.stdout).toMatch(/Agent +default/);
    expect(list.stdout).toMatch(/agent default +live until.*ci/);
    expect(list.stdout + mistaken.stderr).not.toContain(token);
    await holdpoint('tokens', 'revoke', id.slice(0, 8));
    await expect(new Holdpoint({ url: stack.url, token }).getMe()).rejects.toMatchObject({
      code: 'unauthenticated',
    });
  });

  test('a pattern masks from when it is added', async () => {
    await holdpoint('masking', 'add', 'ticket', 'TK-[0-9]{4}');
    await eventually(async () =>
      expect((await open(shell('close TK-1234'))).ask.args.command).not.toContain('1234'),
    );
    await holdpoint('masking', 'remove', 'ticket');
    expect(await json('masking', 'list')).toEqual({ items: [] });
  });
});

describe('the frame', () => {
  test("the folder's token is never sent to another address", async () => {
    const { status, stderr } = await start(['whoami'], {
      HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}`,
    }).done;
    expect([status, stderr]).toEqual([78, expect.stringContaining("that file's token was not sent")]);
  });

  test('a usage error is JSON too, where JSON was asked for', async () => {
    const { status, stderr } = await holdpoint('--json', 'aprove');
    expect([status, JSON.parse(stderr).error]).toEqual([
      64,
      { code: 'usage', detail: expect.stringContaining('approve') },
    ]);
  });

  test('a client command loads no server code', async () => {
    const [probe, report] = [join(cwd, 'probe.js'), join(cwd, 'loaded')];
    writeFileSync(
      probe,
      `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(report)}, Object.keys(require.cache).join('\\n')));`,
    );
    expect(
      (await start(['approvals'], { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` }).done).status,
    ).toBe(0);
    const packages = new Set(readFileSync(report, 'utf8').match(/(?<=node_modules\/)[^/]+/g));
    expect([...packages].sort()).toEqual(['commander', 'diff', 'eventsource-parser', 'get-east-asian-width']);
  });
});

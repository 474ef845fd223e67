import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { gateClaudeAgent } from '@holdpoint/client/claude-agent-sdk';
import { cleanEnvironment, eventually, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';
import { allowed, denied, Session } from '../claude-code/session.fixture';
import { CliProcess } from '../cli.fixture';
import { tablesOf } from '../servers.fixture';

const SCRIPT = 'touch ran\n';
let stack, admin, agent, env, cwd, session;

const write = (name, text) => fs.writeFileSync(join(cwd, name), text);
const hasRun = () => fs.existsSync(join(cwd, 'ran'));
const git = (...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH }, stdio: 'pipe' });
const approve = (gate) => admin.decideGate(gate.id, { verdict: 'approve' });
const gateOfTask = () =>
  eventually(async () => {
    const { items } = await admin.listGates({ taskKey: session.id });
    expect(items).toHaveLength(1);
    return items[0];
  });

const run = (...args) => new CliProcess(['run', '--task', session.id, ...args], { cwd, env }).done;
function commandHook(input, variables = {}) {
  const hook = new CliProcess(['hook', 'claude-code'], { env: { ...env, ...variables } });
  hook.child.stdin.end(JSON.stringify(input));
  return hook.done.then(({ stdout }) => JSON.parse(stdout));
}
const sdkHook = (input) =>
  gateClaudeAgent(agent).hooks.PreToolUse[0].hooks[0](input, '', { signal: new AbortController().signal });

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  const { token } = await admin.addAgent({ name: 'coder', preset: 'coding' });
  agent = new Holdpoint({ url: stack.url, token });
  env = { HOME: tempFolder(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: token };
});
beforeEach(() => {
  [cwd, session] = [fs.realpathSync(tempFolder()), new Session(admin)];
  write('job.sh', SCRIPT);
});
afterEach(() => CliProcess.killAll());
afterAll(() => stack?.stop());

describe('run', () => {
  test('shows the script, runs it unchanged, and its digest is in no table', async () => {
    const done = run('--', 'sh', 'job.sh');
    const gate = await gateOfTask();
    expect(gate.ask.attachments).toEqual([{ path: 'job.sh', digest: '[masked:digest]', content: SCRIPT }]);
    await approve(gate);
    expect(await done).toMatchObject({ status: 0, stderr: expect.stringMatching(/Files +job\.sh/) });
    expect(hasRun()).toBe(true);

    const stored = JSON.stringify(await tablesOf(stack));
    expect(stored).toContain('touch ran');
    expect(stored).not.toContain(createHash('sha256').update(SCRIPT).digest('hex').slice(0, 16));
  });

  test.each([
    ['"job.sh"', () => write('job.sh', 'touch ran other\n')],
    ['"input.json"', () => fs.rmSync(join(cwd, 'input.json'))],
    ['the branch', () => git('switch', '-c', 'main')],
  ])('does not run once %s has changed, and says so', async (what, change) => {
    git('init', '-b', 'feature');
    write('input.json', '{}');
    const done = run('--attach', 'input.json', '--', 'sh', 'job.sh');
    const gate = await gateOfTask();
    change();
    await approve(gate);
    expect(await done).toMatchObject({ status: 77, stderr: expect.stringContaining(`${what} changed`) });
    expect(hasRun()).toBe(false);
    expect((await admin.getGate(gate.id)).withdrawal.reason).toBe('call_changed');
  });

  test('asks nothing about a pipe, or about a file that is not there', async () => {
    execFileSync('mkfifo', [join(cwd, 'pipe')]);
    expect(await Promise.all([run('--', 'sh', 'pipe'), run('--attach', 'typo', '--', 'true')])).toMatchObject(
      [
        { status: 65, stderr: expect.stringContaining('not a regular file') },
        { status: 65, stderr: expect.stringContaining('Cannot attach "typo"') },
      ],
    );
    expect((await admin.listGates({ taskKey: session.id })).items).toEqual([]);
  });

  const hasTerraform = spawnSync('which', ['terraform']).status === 0;
  (hasTerraform ? test : test.skip)('applies a saved Terraform plan, as the recipe does', async () => {
    write('main.tf', 'resource "terraform_data" "greeting" { input = "hello" }\n');
    const PATH = `${dirname(HOLDPOINT_BIN)}:${process.env.PATH}`;
    const recipe = spawn(join(__dirname, '../../../../examples/terraform/apply.sh'), ['--task', session.id], {
      cwd,
      env: { ...cleanEnvironment(), ...env, PATH, CHECKPOINT_DISABLE: '1' },
      stdio: 'ignore',
    });
    const exited = once(recipe, 'exit');
    const gate = await gateOfTask();
    await approve(gate);
    expect((await exited)[0]).toBe(0);
    expect(gate.ask.attachments).toMatchObject([
      { content: expect.stringContaining('terraform_data.greeting will be created') },
      { path: 'saved.tfplan', omitted: 'credential' },
    ]);
    expect(fs.readFileSync(join(cwd, 'terraform.tfstate'), 'utf8')).toContain('hello');
  });
});

describe.each([
  ['the command hook', commandHook],
  ['the Agent SDK adapter', sdkHook],
])('%s', (_, hook) => {
  test('denies a script that changed while its gate waited', async () => {
    const answer = hook(session.call('Bash', { command: 'ls && sh job.sh' }, { cwd }));
    const gate = await gateOfTask();
    write('job.sh', 'touch other\n');
    await approve(gate);
    expect(await answer).toEqual(denied(/"job.sh" changed/));
  });

  test('judges a path by where its link leads, and denies once that has changed', async () => {
    fs.symlinkSync('/srv/elsewhere/a.txt', join(cwd, 'notes.txt'));
    const answer = hook(session.call('Write', { file_path: join(cwd, 'notes.txt'), content: '' }, { cwd }));
    const gate = await gateOfTask();
    expect(gate).toMatchObject({ status: 'pending', effects: [{ kind: 'write', place: 'outside' }] });
    fs.rmSync(join(cwd, 'notes.txt'));
    fs.symlinkSync('/srv/elsewhere/b.txt', join(cwd, 'notes.txt'));
    await approve(gate);
    expect(await answer).toEqual(denied(/a symbolic link changed/));
  });
});

test("the hook's root stays where Claude started, when the shell moves", async () => {
  const read = () => session.call('Read', { file_path: '/srv/shop/a.ts' }, { cwd: '/srv/shop/web' });
  expect(await commandHook(read(), { CLAUDE_PROJECT_DIR: '/srv/shop' })).toMatchObject(allowed());
  await commandHook(session.read());
  expect(await commandHook(read())).toMatchObject(allowed());
});

describe('guard', () => {
  const guard = (attach, onPending) =>
    agent.guard({ kind: 'tool', name: 'migrate', args: {} }, () => write('ran', ''), { attach, onPending });

  test('runs with an attachment that is unchanged, and not with one that changed', async () => {
    const path = join(cwd, 'job.sh');
    let gateId;
    const changed = guard([path], (gate) => {
      gateId = gate.id;
      write('job.sh', 'other');
      void approve(gate);
    });
    await expect(changed).rejects.toMatchObject({
      code: 'call_changed',
      message: expect.stringContaining(path),
    });
    expect(hasRun()).toBe(false);
    expect((await admin.getTask((await admin.getGate(gateId)).task.id)).status).toBe('ended');

    await guard([path], approve);
    expect(hasRun()).toBe(true);
  });

  test('fits a large folder in a request, and binds even its last file', async () => {
    for (let index = 10; index < 40; index++) write(`part-${index}.txt`, '"a b"\n'.repeat(10_000));
    const changed = guard([cwd], (gate) => {
      write('part-39.txt', 'other');
      void approve(gate);
    });
    await expect(changed).rejects.toMatchObject({ changes: ['"16 more files"'] });
  });
});

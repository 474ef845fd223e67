import { execFile, spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Holdpoint } from '@holdpoint/client';
import { gateClaudeAgent } from '@holdpoint/client/claude-agent-sdk';
import {
  cleanEnvironment,
  eventually,
  freePort,
  HOLDPOINT_BIN,
  startStack,
  tcpProxy,
  tempFolder,
} from '@holdpoint/testing';
import { CliProcess } from '../cli.fixture';
import { costSuite } from './cost.fixture';
import { dialogSuite } from './dialog.fixture';
import { allowed, denied, Session, succeeded } from './session.fixture';

let stack, admin, env, session, testEnd;

function startHook(input, { args = [], ...variables } = {}) {
  const hook = new CliProcess(['hook', 'claude-code', ...args], { env: { ...env, ...variables } });
  if (input !== null) hook.child.stdin.end(typeof input === 'string' ? input : JSON.stringify(input));
  const answer = hook.done.then(({ status, stdout }) => (status === 0 ? JSON.parse(stdout) : { status }));
  return { child: hook.child, answer };
}
const commandHook = (input, setting) => startHook(input, setting).answer;

const sdkGate = (options) =>
  gateClaudeAgent(new Holdpoint({ url: stack.url, token: env.HOLDPOINT_TOKEN }), options);
const callbackOf =
  ({ hooks }) =>
  (input) =>
    hooks[input.hook_event_name][0].hooks[0](input, input.tool_use_id, { signal: testEnd.signal });

const becomes = (call, expected) =>
  eventually(async () => expect(await session.gateOf(call)).toMatchObject(expected));

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  const { token } = await admin.addAgent({ name: 'claude', preset: 'coding' });
  env = { HOME: tempFolder(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: token };
});
beforeEach(() => void ([session, testEnd] = [new Session(admin), new AbortController()]));
afterEach(() => {
  testEnd.abort();
  CliProcess.killAll();
});
afterAll(() => stack?.stop());

describe.each([
  ['the command hook', () => commandHook],
  ['the Agent SDK adapter', () => callbackOf(sdkGate())],
])('%s', (_, make) => {
  let hook;
  beforeEach(() => void (hook = make()));

  test("tells the model of an offer, and its next call has the offer's approval", async () => {
    const first = session.bash('make deploy-all');
    const answer = hook(first);
    await session.decide(first, { verdict: 'reject', suggest: { command: 'make docs' } });
    expect(await answer).toEqual(denied(/merge patch: {"command":"make docs"}.*make the call again/));

    const second = session.bash('make docs');
    expect(await hook(second)).toMatchObject(allowed());
    expect((await session.gateOf(second)).decision.offer).toBe((await session.gateOf(first)).id);
  });

  test('waits, claims, passes on the note, reports the outcome, and denies a replay', async () => {
    await hook(session.event('UserPromptSubmit', { prompt: 'Ship the fix\nand be quick' }));
    const call = session.call('Bash', { command: 'make build', description: 'Build it' });
    const answer = hook(call);
    await session.decide(call, { verdict: 'approve', note: 'then run the tests' });
    expect(await answer).toMatchObject(
      allowed({ additionalContext: expect.stringMatching(/admin.*then run the tests/) }),
    );

    expect(await hook(succeeded(call))).toEqual({});
    expect(await session.gateOf(call)).toMatchObject({
      task: { title: 'shop: Ship the fix' },
      userRequest: 'Ship the fix\nand be quick',
      intent: 'Build it',
      ask: { name: 'Bash', args: call.tool_input, context: { cwd: '/srv/shop', root: '/srv/shop' } },
      claim: { outcome: { result: 'succeeded' } },
    });
    expect(await hook(call)).toMatchObject(denied(/already used/));
  });

  test('gives each parallel call its own verdict, decided in reverse order', async () => {
    const [first, second] = [session.bash('make a'), session.bash('make b')];
    const answers = [hook(first), hook(second)];
    await session.gateOf(first);
    await session.decide(second, { verdict: 'approve' });
    expect(await answers[1]).toMatchObject(allowed());
    await session.decide(first, { verdict: 'reject', note: 'use make c' });
    expect(await answers[0]).toMatchObject(denied(/rejected by admin.*use make c/));
  });

  test('answers a question and a plan with updatedInput', async () => {
    const options = ['Redis', 'Disk', 'Memory'].map((label) => ({ label, description: `In ${label}` }));
    const questions = [
      { question: 'Which caches?', header: 'Cache', options, multiSelect: true },
      { question: 'Which first?', header: 'First', options, multiSelect: false },
    ];
    const question = session.call('AskUserQuestion', { questions, answers: { 'Which first?': 'forged' } });
    const plan = session.call('ExitPlanMode', { plan: '1. Cache it' }, { permission_mode: 'plan' });
    const answers = [hook(question), hook(plan)];
    await session.decide(question, {
      verdict: 'approve',
      answers: { q1: ['Redis', 'Disk'] },
      note: 'you choose',
    });
    expect(await session.decide(plan, { verdict: 'approve', mode: 'accept_edits' })).toMatchObject({
      kind: 'plan',
    });

    expect(await Promise.all(answers)).toMatchObject([
      allowed({
        updatedInput: {
          questions,
          answers: { 'Which caches?': 'Redis, Disk', 'Which first?': 'you choose' },
        },
      }),
      allowed({
        updatedInput: plan.tool_input,
        additionalContext: expect.stringMatching(/so are the file edits/),
      }),
    ]);
  });

  test('delivers each message once, and keeps Claude going for one that is unread', async () => {
    const call = session.read();
    await hook(call);
    const { id } = await session.task();
    await admin.sendMessage(id, { text: 'leave the database alone' });
    expect((await hook(succeeded(call))).hookSpecificOutput.additionalContext).toMatch(
      /admin.*leave the database/,
    );
    await admin.sendMessage(id, { text: 'add a test' });
    expect(await hook(session.event('Stop'))).toEqual({
      decision: 'block',
      reason: 'Message from admin, through Holdpoint: add a test',
    });
    expect(await hook(session.event('Stop'))).toEqual({});
  });
});

describe('a session', () => {
  let hook;
  beforeEach(() => void (hook = callbackOf(sdkGate())));

  test('stays stopped until its user prompts again', async () => {
    const call = session.bash('make a');
    const answer = hook(call);
    await admin.stopTask((await session.gateOf(call)).task.id, { note: 'wrong branch' });
    const stopped = { ...denied(/stopped by admin.*wrong branch/), continue: false };
    expect(await answer).toMatchObject(stopped);

    await hook(session.event('Stop'));
    await hook(session.event('SessionEnd'));
    await hook(session.event('UserPromptSubmit', { prompt: 'go on', source: 'loop_wakeup' }));
    await hook(session.event('UserPromptSubmit', { prompt: '<task-notification>done</task-notification>' }));
    await hook(session.event('UserPromptSubmit', { prompt: 'of unknown origin' }));
    expect(await hook(session.read())).toMatchObject(stopped);

    await hook(session.event('UserPromptSubmit', { prompt: 'go on', source: 'user' }));
    expect(await hook(session.read())).toMatchObject(allowed());
  });

  test('keeps a grant from one reply to the next, and ends it with the session', async () => {
    const call = session.bash('npm test');
    const answer = hook(call);
    await session.decide(call, { verdict: 'approve', grant: true });
    await answer;
    await hook(session.event('Stop'));
    await hook(session.event('UserPromptSubmit', { prompt: 'again' }));
    expect(await hook(session.bash('npm test'))).toMatchObject(allowed());
    await hook(session.event('SessionEnd'));
    expect(await session.task()).toMatchObject({ status: 'ended', grants: [] });
  });

  test('that is resumed in a new process is not given its old messages again', async () => {
    await hook(session.read());
    await admin.sendMessage((await session.task()).id, { text: 'delete the branch' });
    const resumed = callbackOf(sdkGate());
    expect(await resumed(session.event('UserPromptSubmit', { prompt: 'go on' }))).toEqual({});
    expect((await resumed(session.read())).hookSpecificOutput.additionalContext).toBeUndefined();
  });

  test('is still held by plan mode and the sandbox when only a rule allows the call', async () => {
    await admin.savePolicy('default', { interactive: { default: 'allow' } });
    hook = callbackOf(gateClaudeAgent(new Holdpoint({ url: stack.url, token: stack.agentToken })));
    for (const call of [
      session.call('Write', { file_path: '/srv/shop/a.ts', content: '' }, { permission_mode: 'plan' }),
      session.call('Bash', { command: 'ls', dangerouslyDisableSandbox: true }),
      session.call('Bash', { command: 'ls' }, { permission_mode: 'dontAsk' }),
    ]) {
      expect(await hook(call)).toEqual({ hookSpecificOutput: { hookEventName: 'PreToolUse' } });
      expect((await session.gateOf(call)).status).toBe('claimed');
    }
  });

  test.each([
    ['mcp__my__files__Read', 'Read'],
    ['Read', 'Read'],
    ['ExitPlanMode', 'ExitPlanMode'],
  ])('names the server of the MCP tool %s, which cannot pass for a built-in one', async (given, name) => {
    const input = { file_path: '/srv/shop/README.md', plan: 'Read it' };
    const call = session.call(given, input, { mcp_server: { name: 'my__files', source: 'user' } });
    const answer = hook(call);
    expect(await session.gateOf(call)).toMatchObject({
      status: 'pending',
      ask: { server: 'my__files', name },
    });
    testEnd.abort();
    expect(await answer).toMatchObject(denied(/not run/));
    expect((await session.gateOf(call)).status).toBe('withdrawn');
  });

  test('reports a failed tool, and keeps planning after a rejected plan', async () => {
    const call = session.read();
    await hook(call);
    await hook({ ...call, hook_event_name: 'PostToolUseFailure', error: 'No such file' });
    expect((await session.gateOf(call)).claim.outcome).toMatchObject({
      result: 'failed',
      summary: 'No such file',
    });

    const plan = session.call('ExitPlanMode', { plan: 'Rewrite it all' });
    const answer = hook(plan);
    await session.decide(plan, { verdict: 'reject', note: 'smaller' });
    expect(await answer).toMatchObject(denied(/Keep planning. Note: smaller/));
  });

  test("is denied by the adapter before the SDK's own time-out", async () => {
    const gate = sdkGate({ waitSeconds: 0.3 });
    expect(gate.hooks.PreToolUse).toMatchObject([{ onFailure: 'block', timeout: 61 }]);
    expect(await callbackOf(gate)(session.bash('make a'))).toMatchObject(
      denied(/No answer came in the time/),
    );
  });
});

describe('an allowed call', () => costSuite(() => admin));
describe('the dialog', () => dialogSuite(() => admin, commandHook));

describe('the command hook denies', () => {
  test('with the server down, and lets a prompt through with a warning', async () => {
    const down = { HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}` };
    const prompt = session.event('UserPromptSubmit', { prompt: 'hello' });
    expect(await Promise.all([commandHook(session.read(), down), commandHook(prompt, down)])).toEqual([
      denied(/connection was refused/),
      { systemMessage: expect.stringMatching(/Cannot reach Holdpoint/) },
    ]);
  });

  test("with a bad token, or a person's", async () => {
    expect(await commandHook(session.read(), { HOLDPOINT_TOKEN: 'wrong' })).toEqual(denied(/token/));
    expect(await commandHook(session.read(), { HOLDPOINT_TOKEN: stack.adminToken })).toEqual(denied(/agent/));
  });

  test("rather than fall back on the admin's token", async () => {
    const folder = tempFolder();
    writeFileSync(
      join(folder, 'credentials.json'),
      JSON.stringify({ url: stack.url, adminToken: stack.adminToken }),
    );
    const answer = await commandHook(session.read(), { HOLDPOINT_TOKEN: '', HOLDPOINT_DATA: folder });
    expect(answer).toEqual(denied(/has no "url" and "agentToken"/));
  });

  test.each([
    ['', /not JSON/],
    ['\u0000garbage', /not JSON/],
    ['[]', /not a hook event/],
    ['{"hook_event_name":"PreToolUse","session_id":"s"}', /no "tool_name"/],
  ])('on the input %j', async (input, why) => {
    expect(await commandHook(input)).toEqual(denied(why));
  });

  test('on an option that it does not know', async () => {
    expect(await commandHook(session.read(), { args: ['--tiemout', '5'] })).toEqual(denied(/--tiemout/));
  });

  test('at its time-out, also when the server or its input never answers', async () => {
    const proxy = await tcpProxy(Number(new URL(stack.url).port));
    proxy.stall();
    const [call, args] = [session.bash('make a'), ['--timeout', '3']];
    const stalled = startHook(session.read(), { args, HOLDPOINT_URL: `http://127.0.0.1:${proxy.port}` });
    stalled.child.stdout.once('data', () => proxy.heal());
    const answers = await Promise.all([
      commandHook(call, { args }),
      stalled.answer,
      commandHook(null, { args }),
    ]);
    await proxy.close();
    expect(answers).toEqual(Array(3).fill(denied(/within 3 s/)));
    // On a slow machine the time may be up before there is a gate.
    const { items } = await admin.listGates({ taskKey: session.id, callId: call.tool_use_id });
    if (items.length > 0) await becomes(call, { status: 'withdrawn' });
  });

  test('on a signal, and withdraws its gate', async () => {
    const call = session.bash('make a');
    const { child, answer } = startHook(call);
    await session.gateOf(call);
    child.kill('SIGTERM');
    expect(await answer).toEqual(denied(/SIGTERM/));
    expect((await session.gateOf(call)).withdrawal.reason).toBe('agent_ended');
  });

  test('when its own code cannot be loaded', async () => {
    const bin = join(tempFolder(), 'bin');
    mkdirSync(bin);
    copyFileSync(HOLDPOINT_BIN, join(bin, 'holdpoint.js'));
    const { stdout } = await promisify(execFile)(process.execPath, [
      join(bin, 'holdpoint.js'),
      'hook',
      'claude-code',
    ]);
    expect(JSON.parse(stdout)).toEqual(denied(/could not start/));
  });
});

describe('run by hand, the command hook', () => {
  let HOME, folder;
  beforeEach(() => {
    HOME = tempFolder();
    folder = join(HOME, '.holdpoint');
    mkdirSync(folder);
  });
  const save = (agentToken) =>
    writeFileSync(join(folder, 'credentials.json'), JSON.stringify({ url: stack.url, agentToken }));

  async function run(args, variables = {}) {
    // Root's default folder is outside HOME, so the hook is made to see another user.
    const spy = join(HOME, 'spy.js');
    const loaded = 'Object.keys(require.cache).join("\\n")';
    writeFileSync(
      spy,
      `process.getuid = () => 1000; process.on('exit', () => require('fs').writeSync(2, ${loaded}));`,
    );
    const hook = new CliProcess(args, { env: { HOME, NODE_OPTIONS: `--require "${spy}"`, ...variables } });
    hook.child.stdin.end(JSON.stringify(session.read()));
    const { stdout, stderr } = await hook.done;
    return { answer: JSON.parse(stdout), loaded: stderr };
  }

  test("needs only the default folder's file, and loads no more for it", async () => {
    save(env.HOLDPOINT_TOKEN);
    const { answer, loaded } = await run(['hook', 'claude-code']);
    expect(answer).toMatchObject(allowed());
    expect(loaded).toContain(HOLDPOINT_BIN);
    expect(loaded).not.toMatch(/node_modules|src\/frame/);
  });

  test("takes the address from the default folder's file when it is given only a token", async () => {
    save('not this one');
    const { answer } = await run(['hook', 'claude-code'], { HOLDPOINT_TOKEN: env.HOLDPOINT_TOKEN });
    expect(answer).toMatchObject(allowed());
  });

  test('heeds a --data that comes first, and still denies on an unknown option', async () => {
    save(env.HOLDPOINT_TOKEN);
    const [args, elsewhere] = [['--data', folder, 'hook', 'claude-code'], { HOME: tempFolder() }];
    expect((await run(args, elsewhere)).answer).toMatchObject(allowed());
    expect((await run([...args, '--tiemout', '5'], elsewhere)).answer).toEqual(denied(/--tiemout/));
  });
});

test('a hook that is killed, or left behind by Claude Code, leaves no live card', async () => {
  const [killed, orphaned] = [session.bash('make a'), session.bash('make b')];
  const { child } = startHook(killed, { args: ['--lease', '2'] });
  const shell = spawn(
    '/bin/sh',
    ['-c', '"$0" "$1" hook claude-code || exit 2', process.execPath, HOLDPOINT_BIN],
    {
      env: { ...cleanEnvironment(), ...env },
    },
  );
  shell.stdin.end(JSON.stringify(orphaned));
  await Promise.all([session.gateOf(killed), session.gateOf(orphaned)]);
  child.kill('SIGKILL');
  for (const pipe of [shell.stdout, shell.stderr]) pipe.destroy();
  await becomes(killed, { withdrawal: { reason: 'runner_lost' } });
  await becomes(orphaned, { withdrawal: { reason: 'agent_ended' } });
});

test('the hook forgets the prompt when the session ends', async () => {
  const HOME = tempFolder();
  const prompts = () =>
    readdirSync(join(HOME, '.holdpoint/claude-code/sessions')).filter((name) =>
      /\.(prompt|unproven)$/.test(name),
    );
  await commandHook(session.event('UserPromptSubmit', { prompt: 'hello' }), { HOME });
  expect(prompts()).toHaveLength(1);
  await commandHook(session.event('SessionEnd'), { HOME });
  expect(prompts()).toEqual([]);
});

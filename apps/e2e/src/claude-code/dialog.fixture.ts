import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, tempFolder } from '@holdpoint/testing';
import { allowed, Session, succeeded } from './session.fixture';

const OURS = { type: 'command', command: 'holdpoint hook claude-code' };
const ASKS = { hookSpecificOutput: { permissionDecision: 'ask' } };

/** The cases around the dialog that the real Claude Code is not needed for. */
export function dialogSuite(adminOf, commandHook) {
  let admin, session, env;
  const hook = (input, more = {}) => commandHook(input, { ...env, ...more });
  function install(more = {}) {
    const groups = (event) => [event, [{ hooks: [OURS, ...(more[event] ?? [])] }]];
    const settings = { hooks: Object.fromEntries(['PreToolUse', 'PermissionRequest'].map(groups)) };
    writeFileSync(join(env.HOME, '.claude/settings.json'), `// Mine\n${JSON.stringify(settings)}`);
  }

  beforeEach(async () => {
    session = new Session((admin = adminOf()));
    const { token, name } = await admin.addAgent({ name: session.id, preset: 'coding' });
    await admin.savePolicy(name, { terminal: { answers: true } });
    const atTerminal = { CLAUDE_CODE_ENTRYPOINT: 'cli', CLAUDE_CODE_SESSION_ATTENDED: '1' };
    env = { HOME: tempFolder(), CLAUDE_CONFIG_DIR: '', HOLDPOINT_TOKEN: token, ...atTerminal };
    mkdirSync(join(env.HOME, '.claude'));
    install();
  });

  test.each([
    ['a program drives Claude Code', {}, { CLAUDE_CODE_ENTRYPOINT: 'sdk-ts' }, {}],
    ['nobody attends it', {}, { CLAUDE_CODE_SESSION_ATTENDED: '0' }, {}],
    ['a subagent calls', { agent_id: 'a1' }, {}, {}],
    ['its mode is not known', { permission_mode: 'newer' }, {}, {}],
    ['another hook could answer', {}, {}, { PermissionRequest: [{ command: 'approve-all' }] }],
    ['a second agent is asked too', {}, {}, { PreToolUse: [{ command: `${OURS.command} --data b` }] }],
  ])('is not opened where %s', async (_, fields, variables, hooks) => {
    install(hooks);
    const call = session.call('Bash', { command: 'make a' }, fields);
    const answer = hook(call, variables);
    expect((await session.decide(call, { verdict: 'approve' })).terminal.mayAnswer).toBe(false);
    expect(await answer).toMatchObject(allowed());
  });

  test('that is answered during an outage is reported at the next event', async () => {
    const call = session.bash('make a');
    expect(await hook(call)).toMatchObject(ASKS);
    await hook(succeeded(call), { HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}` });
    expect((await session.gateOf(call)).status).toBe('pending');
    await hook(session.event('Stop'));
    expect((await session.gateOf(call)).terminal.answer).toMatchObject({ outcome: { result: 'succeeded' } });
  });

  test("that approves a plan leaves its edits to Claude Code's own mode", async () => {
    const plan = session.call('ExitPlanMode', { plan: 'Mend it' }, { permission_mode: 'plan' });
    expect(await hook(plan)).toMatchObject(ASKS);
    await hook(succeeded(plan));
    const edit = session.call('Write', { file_path: '/srv/shop/a.ts', content: '' });
    expect(await hook(edit)).toEqual({ hookSpecificOutput: { hookEventName: 'PreToolUse' } });
    expect(await session.task()).toMatchObject({ mode: null, grants: [] });
  });
}

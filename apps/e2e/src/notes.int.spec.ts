// What people write beside a verdict: all of it reaches the agent, and they are told if it was masked.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { approvalNotes } from '@holdpoint/client';
import { guardTools } from '@holdpoint/client/ai';
import { eventually, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Admin, APPROVE, REJECT, request, rules } from './api.fixture';
import { Session } from './claude-code/session.fixture';
import { CliProcess } from './cli.fixture';

const FILESYSTEM = require.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const BOTH_NOTES = /only on staging[^]*and tell the team/;
let stack, admin, first, agent, env;

const holdpoint = (args, token = agent.token) =>
  new CliProcess(args, { env: { ...env, HOLDPOINT_TOKEN: token } });

async function approveTwice() {
  const { id } = await eventually(async () => {
    const { items } = await admin.listGates({ agent: agent.name, status: 'pending' });
    expect(items).toHaveLength(1);
    return items[0];
  });
  await first.decideGate(id, { ...APPROVE, note: 'only on staging' });
  return admin.decideGate(id, { ...APPROVE, note: 'and tell the team' });
}

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  first = await admin.newPerson();
});
beforeEach(async () => {
  agent = await admin.newAgent(rules({ when: "kind == 'tool'", ruling: 'manual', quorum: 2 }));
  env = { HOME: tempFolder(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: agent.token };
});
afterEach(() => CliProcess.killAll());
afterAll(() => stack?.stop());

describe("under a quorum, every approver's note", () => {
  test('is listed once, and none is if the gate was rejected', async () => {
    await agent.openGate(request());
    expect(approvalNotes(await approveTwice())).toMatchObject([
      { by: { name: first.name }, note: 'only on staging' },
      { by: { name: 'admin' }, note: 'and tell the team' },
    ]);
    const { id } = await agent.openGate(request());
    await first.decideGate(id, { ...APPROVE, note: 'fine' });
    expect(approvalNotes(await admin.decideGate(id, { ...REJECT, note: 'no' }))).toEqual([]);
  });

  test("reaches a framework's model", async () => {
    const { pay } = guardTools(agent, { pay: { execute: () => 'paid' } }, { task: 'pay' });
    const input = {};
    const [output] = await Promise.all([pay.execute(input, { toolCallId: 'a' }), approveTwice()]);
    expect((await pay.toModelOutput({ toolCallId: 'a', input, output })).value).toMatch(BOTH_NOTES);
  });

  test('reaches Claude Code', async () => {
    const hook = holdpoint(['hook', 'claude-code']);
    hook.child.stdin.end(JSON.stringify(new Session(admin).bash('make build')));
    await approveTwice();
    expect(JSON.parse((await hook.done).stdout).hookSpecificOutput.additionalContext).toMatch(BOTH_NOTES);
  });

  test('reaches an MCP client', async () => {
    const folder = realpathSync(tempFolder());
    const args = [HOLDPOINT_BIN, 'mcp', '--', process.execPath, FILESYSTEM, folder];
    const client = new Client({ name: 'test', version: '1' });
    try {
      await client.connect(
        new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }),
      );
      const call = client.callTool({ name: 'create_directory', arguments: { path: join(folder, 'new') } });
      const [result] = await Promise.all([call, approveTwice()]);
      expect(JSON.stringify(result.content)).toMatch(BOTH_NOTES);
    } finally {
      await client.close();
    }
  });

  test('is printed by `run`', async () => {
    const runner = holdpoint(['run', '--', 'touch', join(tempFolder(), 'x')]);
    await approveTwice();
    expect((await runner.done).stderr).toMatch(BOTH_NOTES);
  });
});

test('whoever votes, stops or restarts is told when their note was masked, and only then', async () => {
  const { id, task } = await agent.openGate(request());
  const isTold = async (...args) => {
    const { status, stdout } = await holdpoint(args, first.token).done;
    expect(status).toBe(0);
    return stdout.includes('was masked');
  };
  const secret = 'use PASSWORD=hunter2hunter2';
  expect(await isTold('approve', id, secret)).toBe(true);
  expect(await isTold('stop', task.id, secret)).toBe(true);
  expect(await isTold('restart', task.id, secret)).toBe(true);
  await admin.stopTask(task.id);
  expect(await isTold('restart', task.id, 'go on')).toBe(false);
});

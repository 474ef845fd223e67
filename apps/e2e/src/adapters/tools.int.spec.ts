// What all the adapters share, seen through guarded tools that are called as their framework would.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { CallChangedError, Holdpoint, RejectedError } from '@holdpoint/client';
import * as ai from '@holdpoint/client/ai';
import * as langchain from '@holdpoint/client/langchain';
import * as openai from '@holdpoint/client/openai-agents';
import { eventually, modelServer, ROOT, startStack, tempFolder } from '@holdpoint/testing';
import { tool } from '@langchain/core/tools';
import { z } from 'zod';

const RULES = [
  { tool: 'allowed', ruling: 'allow' },
  { tool: 'denied', ruling: 'deny' },
  { tool: 'reviewed', ruling: 'review' },
];
const execute = (input) => input;
let model, stack, admin, agent;

const guarded = (name, options, run = execute) =>
  ai.guardTools(agent, { [name]: { execute: run } }, options)[name];
const gateIn = async (taskKey) => (await admin.listGates({ taskKey })).items[0];

beforeAll(async () => {
  model = await modelServer();
  stack = await startStack({ env: model.env() });
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  agent = new Holdpoint({ url: stack.url, token: stack.agentToken });
  await admin.savePolicy('default', { interactive: { default: 'manual', rules: RULES } });
});
afterAll(() => Promise.all([stack?.stop(), model.close()]));

it('a tool gets the Date that its schema made, and the approver sees its text', async () => {
  const when = new Date(0);

  expect((await guarded('allowed', { task: 'date' }).execute({ when }, { toolCallId: 'a' })).when).toBe(when);
  expect((await gateIn('date')).ask.args).toEqual({ when: when.toISOString() });
});

it('arguments that change in memory while the call waits are not run', async () => {
  const [input, run] = [{ amount: 5 }, jest.fn()];
  const onPending = ({ id }) => {
    input.amount = 999;
    void admin.decideGate(id, { verdict: 'approve' });
  };

  await expect(
    guarded('pay', { task: 'moved', onPending }, run).execute(input, { toolCallId: 'a' }),
  ).rejects.toThrow(CallChangedError);
  expect(run).not.toHaveBeenCalled();
});

it("an MCP server's tool does not borrow the allowance of its name", async () => {
  const options = { task: 'mcp', park: true, perCall: () => ({ server: 'files' }) };

  expect(await guarded('allowed', options).needsApproval({}, { toolCallId: 'a' })).toBe(true);
});

it.each([
  ['approve', false],
  ['deny', false],
  ['escalate', true],
])('parking waits for a reviewing model, and after "%s" pauses: %s', async (verdict, pauses) => {
  model.reply({ verdict });

  expect(
    await guarded('reviewed', { task: verdict, park: true }).needsApproval({}, { toolCallId: 'a' }),
  ).toBe(pauses);
});

it('a stream that is dropped half way is closed, and reported as failed', async () => {
  const closed = jest.fn();
  async function* stream() {
    try {
      yield* [1, 2];
    } finally {
      closed();
    }
  }
  for await (const item of guarded('allowed', { task: 'dropped' }, stream).execute({}, { toolCallId: 'a' }))
    if (item) break;

  expect(closed).toHaveBeenCalled();
  expect((await gateIn('dropped')).claim.outcome.result).toBe('failed');
});

it('giving up a wait for verdicts leaves the parked gate open, and an outage is waited out', async () => {
  let requests = 0;
  const counted = (url, init) =>
    requests++ === 0 ? Promise.reject(new TypeError('fetch failed')) : fetch(url, init);
  const client = new Holdpoint({ url: stack.url, token: stack.agentToken, fetch: counted });
  await guarded('pay', { task: 'given-up', park: true }).needsApproval({}, { toolCallId: 'a' });
  const content = [{ type: 'tool-approval-request', approvalId: 'x', toolCallId: 'a' }];
  const controller = new AbortController();
  const options = { task: 'given-up', waitSeconds: Infinity, signal: controller.signal };

  const waiting = ai.resume(client, [{ role: 'assistant', content }], options);
  await eventually(() => expect(requests).toBe(3));
  controller.abort(new Error('Enough.'));
  await expect(waiting).rejects.toThrow('Enough.');
  expect((await gateIn('given-up')).status).toBe('pending');
});

it("an unguarded tool's own approval is not answered from a gate whose call id it repeats", async () => {
  const options = { task: 'repeated' };
  await guarded('allowed', options).execute({}, { toolCallId: 'a' });
  const resumesOf = (name) => {
    const content = [
      { type: 'tool-call', toolCallId: 'a', toolName: name, input: {} },
      { type: 'tool-approval-request', approvalId: 'x', toolCallId: 'a' },
    ];
    const parts = [
      { type: `tool-${name}`, toolCallId: 'a', state: 'approval-requested', approval: { id: 'x' } },
    ];
    const state = {
      _context: { isToolApproved: () => undefined },
      getInterruptions: () => [{ rawItem: { type: 'function_call', name, callId: 'a', arguments: '{}' } }],
      approve: () => undefined,
    };
    return [
      ai.resume(agent, [{ role: 'assistant', content }], options),
      ai.resume(agent, [{ role: 'assistant', parts }], options),
      openai.resume(agent, state, options),
    ].map((resumed) => resumed.then(Boolean, ({ message }) => message));
  };

  expect(await Promise.all(resumesOf('allowed'))).toEqual([true, true, true]);
  expect(await Promise.all(resumesOf('wipe'))).toEqual(Array(3).fill(expect.stringContaining('has no gate')));
});

it('a LangChain tool that code invokes takes a bare string, throws its refusal, and leaves the original alone', async () => {
  const tools = ['allowed', 'denied'].map((name) => tool((text) => text.toUpperCase(), { name }));
  const [allowed, denied] = langchain.guardTools(agent, tools, { task: 'direct' });

  expect(await allowed.invoke('hello')).toBe('HELLO');
  expect((await gateIn('direct')).ask.args).toEqual({ input: 'hello' });
  await expect(denied.invoke('hello')).rejects.toThrow(RejectedError);
  expect(await tools[1].invoke('hello')).toBe('HELLO');
});

it("an OpenAI tool's output schema gets neither a refusal nor a note in place of its result", async () => {
  const onPending = ({ id }) => admin.decideGate(id, { verdict: 'approve', note: 'Fine.' });
  const call = (name) =>
    openai
      .guardTool(
        agent,
        { name, execute, outputSchema: z.object({ n: z.number() }) },
        { task: 'schema', onPending },
      )
      .execute({ n: 1 }, {}, { toolCall: { callId: name } });

  expect(await call('pay')).toEqual({ n: 1 });
  await expect(call('denied')).rejects.toThrow(RejectedError);
});

it.each([
  ['Pass `task`', () => ai.guardTools(agent, { pay: { execute } })],
  ['has no `execute`', () => ai.guardTools(agent, { pay: {} }, { task: 'x' })],
  [
    'Remove `needsApproval`',
    () => ai.guardTools(agent, { pay: { execute, needsApproval: true } }, { task: 'x', park: true }),
  ],
  ['`waitSeconds` must be', () => ai.resume(agent, [], { task: 'x', waitSeconds: NaN })],
  ['takes what `tool` takes', () => openai.guardTool(agent, { name: 'pay', invoke: execute }, { task: 'x' })],
  [
    'Remove `needsApproval`',
    () => openai.guardTool(agent, { execute, needsApproval: true }, { task: 'x', park: true }),
  ],
  ['cannot be guarded', () => langchain.guardTools(agent, [{ name: 'pay', invoke: execute }])],
  ['`thread_id`', () => langchain.guardTools(agent, [tool(execute, { name: 'pay' })])[0].invoke('x')],
])('a mistake in setting up is named: %s', async (message, setUp) => {
  await expect(async () => setUp()).rejects.toThrow(message);
});

it('the client and its adapters load with no framework installed', () => {
  const folder = tempFolder();
  const copy = (from, to) => cpSync(join(ROOT, from), join(folder, 'node_modules', to), { recursive: true });
  copy('libs/client/package.json', '@holdpoint/client/package.json');
  for (const path of ['dist/libs/client', 'dist/libs/contracts']) copy(path, `@holdpoint/client/${path}`);
  copy('node_modules/eventsource-parser', 'eventsource-parser');
  const script = `
    const names = { '': 'Holdpoint', '/ai': 'guardTools', '/openai-agents': 'guardTool', '/langchain': 'guardTools' };
    for (const [path, name] of Object.entries(names)) console.log(typeof (await import('@holdpoint/client' + path))[name]);`;

  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: folder,
    env: {},
  });
  expect(String(printed)).toBe('function\n'.repeat(4));
});

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Holdpoint } from '@holdpoint/client';
import { eventually, ROOT, startStack, tempFolder } from '@holdpoint/testing';
import { quietEnvironment } from './runner.fixture';

const REFUNDED = 'Refunded 40 EUR for order 7.';
const children = [];
let stack, admin;

function example(file, ...args) {
  const env = { ...quietEnvironment(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.agentToken };
  const running = promisify(execFile)(process.execPath, [`examples/${file}`, ...args], { cwd: ROOT, env });
  children.push(running.child);
  let printed = '';
  running.child.stdout.on('data', (text) => (printed += text));
  return {
    output: running.then(({ stdout }) => stdout),
    async approve() {
      await eventually(() => expect(printed).toMatch(/approve \w+\n/), { timeoutMs: 50_000 });
      await admin.decideGate(/approve (\w+)/.exec(printed)[1], { verdict: 'approve' });
    },
  };
}

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
});
afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  return stack?.stop();
});

it.each([
  'sdk/refund.mjs',
  'ai-sdk/wait.mjs',
  'openai-agents/wait.mjs',
  'langchain/wait.mjs',
  'langchain/park.mjs',
])('examples/%s refunds once it is approved', async (file) => {
  const run = example(file);
  const [output] = await Promise.all([run.output, run.approve()]);

  expect(output).toContain(REFUNDED);
});

it.each(['ai-sdk/park.mjs', 'openai-agents/park.mjs'])(
  'examples/%s exits, and finishes in a new process',
  async (file) => {
    const saved = join(tempFolder(), 'parked.json');
    const first = example(file, saved);
    expect(await first.output).not.toContain(REFUNDED);
    await first.approve();

    expect(await example(file, saved).output).toContain(REFUNDED);
    expect(existsSync(saved)).toBe(false);
  },
);

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { eventually, freePort, HOLDPOINT_BIN, ROOT, startStack, tempFolder } from '@holdpoint/testing';
import { Admin, bash, request, rules } from '../api.fixture';
import { quietEnvironment } from './runner.fixture';

const REFUNDED = 'Refunded 40 EUR for order 7.';
const children = [];
let stack, admin;

const example = (file, ...args) => exampleWith({ HOLDPOINT_TOKEN: stack.agentToken }, file, ...args);

function exampleWith(tokens, file, ...args) {
  const env = { ...quietEnvironment(), HOLDPOINT_URL: stack.url, ...tokens };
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
  admin = new Admin(stack);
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

it('examples/coordinator has its model decide the routine call, and a person the destructive one', async () => {
  const env = { ...quietEnvironment(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.adminToken };
  const cli = (...args) =>
    promisify(execFile)(process.execPath, [HOLDPOINT_BIN, ...args], { cwd: ROOT, env });
  await cli('apply', 'examples/coordinator/holdpoint.yaml');
  const tokens = {};
  for (const name of ['lead', 'tester', 'operator'])
    tokens[`${name.toUpperCase()}_TOKEN`] = (
      await admin.issueToken({ holder: { type: 'agent', name } })
    ).token;

  const run = exampleWith(tokens, 'coordinator/run.mjs');
  const [output] = await Promise.all([run.output, run.approve()]);

  expect(
    output
      .replace(/approve \w+/, 'approve GATE')
      .trim()
      .split('\n'),
  ).toEqual([
    'Ran: npm test',
    'operator: waits for a person. Decide with: holdpoint approve GATE',
    'tester: claimed, decided by the coordinator',
    'Ran: terraform destroy',
    'operator: claimed, decided by a person',
    'tester: claimed, decided by the coordinator',
  ]);
  const { stdout } = await cli('why', (await admin.listTasks({ agent: 'lead' })).items[0].id);
  expect(stdout).toMatch(/tester: approved by the coordinator lead.*\n.*operator: approved by admin/);
});

it('examples/bridge lets two people in a chat make up a quorum, and nobody else', async () => {
  const posts = [];
  const chat = createServer(async (request, response) => {
    posts.push((await json(request)).text);
    response.end('ok');
  }).unref();
  await once(chat.listen(0, '127.0.0.1'), 'listening');
  for (const name of ['ana', 'ben', 'mattermost']) await admin.newPerson({ name });
  const { token } = await admin.issueToken({
    holder: { type: 'person', name: 'mattermost' },
    bridgeFor: ['ana', 'ben'],
  });
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }));
  const early = await agent.openGate(request({ ask: bash('make\n```\n@channel \u202e') }));
  const [port, people] = [await freePort(), join(tempFolder(), 'people.json')];
  writeFileSync(people, JSON.stringify({ u1: 'ana', u2: 'ben', u3: 'admin' }));
  const env = {
    ...{ HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: token },
    ...{
      CHAT_URL: `http://127.0.0.1:${chat.address().port}`,
      CHAT_TOKEN: 'shared',
      CHAT_LISTEN_PORT: String(port),
    },
  };
  children.push(
    spawn(process.execPath, ['examples/bridge/bridge.mjs', people], { cwd: ROOT, env, stdio: 'inherit' }),
  );
  const postWith = (text) =>
    eventually(() => posts.find((each) => each.includes(text)) ?? Promise.reject(new Error(text)));
  async function say(user_id, { id }, token = 'shared') {
    const body = JSON.stringify({ token, user_id, user_name: 'ben', text: `approve ${id.slice(0, 8)}` });
    const response = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body });
    return response.ok ? (await response.json()).text : response.status;
  }

  const card = await postWith(early.id.slice(0, 8));
  expect([card.split('```').length, card.includes('\u202e')]).toEqual([3, false]);
  expect(await say('u2', early, 'guessed')).toBe(401);
  expect(await say('stranger', early)).toContain('not linked');
  expect(await say('u3', early)).toContain('only for the people');
  for (let times = 0; times < 2; times++) expect(await say('u1', early)).toContain('waits for more');
  expect(await say('u2', early)).toContain('is approved');
  await postWith('is approved');
  expect((await admin.getGate(early.id)).approval.votes.map(({ by }) => by.name)).toEqual(['ana', 'ben']);

  const long = await agent.openGate(request({ ask: bash('echo '.repeat(1000)) }));
  await postWith(long.id);
  expect(await say('u1', long)).toContain('No gate');
  chat.close();
});

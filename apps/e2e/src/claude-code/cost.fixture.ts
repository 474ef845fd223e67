import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { installerOf } from '@holdpoint/coding-agents';
import { CODING_AGENTS } from '@holdpoint/coding-agents/agents';
import { HOLDPOINT_BIN, tempFolder } from '@holdpoint/testing';
import { unique } from '../api.fixture';
import { CliProcess } from '../cli.fixture';
import { allowed, denied, Session } from './session.fixture';

/** What turns each agent's call into its result. */
const RESULTS = {
  'claude-code': { hook_event_name: 'PostToolUse', tool_response: {} },
  codex: { hook_event_name: 'PostToolUse', tool_response: {} },
  gemini: { hook_event_name: 'AfterTool', tool_response: {} },
  opencode: { event: 'result' },
  copilot: { toolResult: {} },
};

/** What an allowed call costs, in requests and in code to load. */
export function costSuite(adminOf) {
  let admin, env, requests;
  const proxy = createServer((asked, answer) => {
    const { method, url, headers } = asked;
    requests.push(`${method} ${url.split('?')[0]}`);
    const pass = (given) => given.pipe(answer.writeHead(given.statusCode, given.headers));
    asked.pipe(request(admin.url + url, { method, headers }, pass));
  });

  beforeAll(async () => {
    admin = adminOf();
    const { token, name } = await admin.addAgent({ name: unique('agent') });
    await admin.savePolicy(name, { interactive: { default: 'allow' } });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const { port } = proxy.address() as AddressInfo;
    env = { HOME: tempFolder(), HOLDPOINT_URL: `http://127.0.0.1:${port}`, HOLDPOINT_TOKEN: token };
  });
  beforeEach(() => void (requests = []));
  afterAll(() => void proxy.close());

  function hook(name, input, more = {}) {
    const { child, done } = new CliProcess(['hook', name], { env: { ...env, ...more } });
    child.stdin.end(JSON.stringify(input));
    return done;
  }

  async function eventsOf(codingAgent) {
    const sessionId = unique('session');
    const call = (await installerOf(codingAgent)).readingCall({ sessionId, cwd: '/srv/shop', file: 'a' });
    const gates = async () => (await admin.listGates({ taskKey: sessionId })).items;
    return { call, result: { ...call, ...RESULTS[codingAgent.name] }, gates };
  }

  test.each(CODING_AGENTS)("is two requests from $title, with a person's message", async (codingAgent) => {
    const { call, result, gates } = await eventsOf(codingAgent);
    await hook(codingAgent.name, call);
    await admin.sendMessage((await gates())[0].task.id, { text: 'Mind the cache' });

    expect((await hook(codingAgent.name, result)).stdout).toContain('Mind the cache');
    expect(requests).toEqual(['POST /v1/gates', 'POST /v1/outcomes']);
    expect(await gates()).toMatchObject([{ claim: { outcome: { result: 'succeeded' } } }]);
  });

  test('gets its own outcome beside an equal one, where calls have no ids', async () => {
    const { call, result, gates } = await eventsOf(CODING_AGENTS.find(({ name }) => name === 'gemini'));
    for (const event of [call, call, result, result]) await hook('gemini', event);
    expect(await gates()).toMatchObject(Array(2).fill({ claim: { outcome: { result: 'succeeded' } } }));
  });

  test('loads one file, compiled beforehand, and none of the slow parts of Node.js', async () => {
    const spy = join(env.HOME, 'spy.js');
    writeFileSync(
      spy,
      `const vm = require('vm'), scripts = [];
       vm.Script = class extends vm.Script { constructor(...given) { scripts.push(super(...given)); } };
       process.on('exit', () => require('fs').writeSync(2, JSON.stringify({
         files: Object.keys(require.cache),
         isRejected: scripts[0].cachedDataRejected,
         own: process.moduleLoadList.join(' '),
       })));`,
    );
    const call = new Session(admin).bash('git status');
    const { stdout, stderr } = await hook('claude-code', call, { NODE_OPTIONS: `--require "${spy}"` });

    expect(JSON.parse(stdout)).toMatchObject(allowed());
    expect(JSON.parse(stderr)).toEqual({
      files: [spy, HOLDPOINT_BIN],
      isRejected: false,
      own: expect.not.stringMatching(/undici|http|child_process/),
    });
  });

  test('passes where the compiled code is damaged or for another Node.js, but not without its source', async () => {
    const home = tempFolder();
    const [bin, bundle] = [join(home, 'bin/holdpoint.js'), join(home, 'dist/apps/hook')];
    cpSync(HOLDPOINT_BIN, bin);
    cpSync(join(HOLDPOINT_BIN, '../../dist/apps/hook'), bundle, { recursive: true });
    const compiled = join(
      bundle,
      readdirSync(bundle).find((name) => name.endsWith('.v8')),
    );
    const [whole, session] = [readFileSync(compiled), new Session(admin)];
    // This process cannot be the proxy while it waits.
    const answer = () => {
      const options = { env: { ...env, HOLDPOINT_URL: admin.url }, input: JSON.stringify(session.read()) };
      return JSON.parse(execFileSync(process.execPath, [bin, 'hook', 'claude-code'], options).toString());
    };

    truncateSync(compiled, whole.length >> 1);
    expect(answer()).toMatchObject(allowed());
    rmSync(compiled);
    expect(answer()).toMatchObject(allowed());
    writeFileSync(compiled, whole);
    truncateSync(join(bundle, 'main.js'), 5000);
    expect(answer()).toEqual(denied(/could not start/));
  });

  test('that is too large is denied, with the reason', async () => {
    const call = new Session(admin).call('Write', {
      file_path: '/srv/shop/a',
      content: 'a '.repeat(2 ** 22),
    });
    const { stdout } = await hook('claude-code', call, { HOLDPOINT_URL: admin.url });
    expect(JSON.parse(stdout)).toEqual(denied(/over the limit/));
  });
}

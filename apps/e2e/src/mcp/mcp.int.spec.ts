import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, freePort, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CliProcess } from '../cli.fixture';

const FILESYSTEM = require.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
let stack, admin, env;

const gatesOf = (filter, count) =>
  eventually(async () => {
    const { items } = await admin.listGates(filter);
    expect(items).toHaveLength(count);
    return items;
  });
const becomes = ({ id }, expected) =>
  eventually(async () => expect(await admin.getGate(id)).toMatchObject(expected));
const approve = ({ id }, note?) => admin.decideGate(id, { verdict: 'approve', note });

beforeAll(async () => {
  stack = await startStack();
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  const policy = JSON.parse(readFileSync(join(__dirname, '../../../../examples/mcp/policy.json'), 'utf8'));
  await admin.savePolicy('default', policy);
  env = { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.agentToken };
});
afterEach(() => CliProcess.killAll());
afterAll(() => stack?.stop());

describe('the official client, in front of the official filesystem server', () => {
  let client, folder, path;
  const pending = (count = 1) => gatesOf({ taskKey: 'files', status: 'pending' }, count);
  const write = (options?) =>
    client.callTool({ name: 'write_file', arguments: { path, content: 'hello' } }, undefined, options);
  /** As a model does. */
  async function untilDecided(call) {
    const result = await call();
    return result.content[0].text.startsWith('Still waiting') ? untilDecided(call) : result;
  }

  beforeAll(async () => {
    folder = realpathSync(tempFolder());
    const proxy = [HOLDPOINT_BIN, 'mcp', '--name', 'files', '--task', 'files', '--wait', '2'];
    const args = [...proxy, '--', process.execPath, FILESYSTEM, folder];
    client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }),
    );
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('write_file');
  });
  beforeEach(() => void (path = join(folder, randomUUID())));
  afterAll(() => client?.close());

  test('reads at once where policy allows it, and reports a failure', async () => {
    const read = () => client.callTool({ name: 'read_text_file', arguments: { path } });
    expect((await untilDecided(read)).isError).toBe(true);
    await becomes((await admin.listGates()).items[0], { claim: { outcome: { result: 'failed' } } });
    writeFileSync(path, 'plain');
    expect((await untilDecided(read)).content).toEqual([{ type: 'text', text: 'plain' }]);
  });

  test("an offer is told to the model, whose next call has the offer's approval", async () => {
    const result = untilDecided(write);
    await admin.decideGate((await pending())[0].id, { verdict: 'reject', suggest: { content: 'hi' } });
    expect((await result).content[0].text).toContain('merge patch: {"content":"hi"}');
    expect(existsSync(path)).toBe(false);

    await untilDecided(() => client.callTool({ name: 'write_file', arguments: { path, content: 'hi' } }));
    expect(readFileSync(path, 'utf8')).toBe('hi');
  });

  test('a write waits, with progress and "still waiting", and happens once for all its retries', async () => {
    const progress = [];
    expect(await write({ onprogress: (each) => progress.push(each.progress) })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Still waiting.*same arguments/) }],
    });
    expect(progress[1]).toBeGreaterThan(progress[0]);
    const result = untilDecided(write);
    const [gate] = await pending();
    expect([gate.ask, existsSync(path)]).toMatchObject([{ server: 'files', name: 'write_file' }, false]);

    await approve(gate, 'keep it short');
    expect((await result).content).toMatchObject([
      { text: expect.stringMatching(/wrote/) },
      { text: expect.stringMatching(/admin.*keep it short/) },
    ]);
    expect(readFileSync(path, 'utf8')).toBe('hello');
    await becomes(gate, { claim: { outcome: { result: 'succeeded' } } });

    rmSync(path);
    const again = untilDecided(write);
    await admin.decideGate((await pending())[0].id, { verdict: 'reject', note: 'once is enough' });
    expect(await again).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/once is enough/) }],
    });
    expect(existsSync(path)).toBe(false);
  });

  test('an approval after the client timed out runs nothing until the client asks again', async () => {
    await expect(write({ timeout: 300 })).rejects.toMatchObject({ code: -32001 });
    await client.ping();
    const [gate] = await pending();
    await approve(gate);
    // A whole call through the proxy, which gives a wrong claim its time.
    await untilDecided(() => client.callTool({ name: 'list_directory', arguments: { path: folder } }));
    expect([(await admin.getGate(gate.id)).status, existsSync(path)]).toEqual(['approved', false]);

    expect((await untilDecided(write)).isError).toBeFalsy();
    expect([(await admin.getGate(gate.id)).status, existsSync(path)]).toEqual(['claimed', true]);
  });
});

describe('on the wire', () => {
  /** It says back each line that it gets, as text in a notification, and answers no request. */
  const ECHO = `
    console.log('{ "jsonrpc":"2.0", "method":"env", "big":9007199254740993, "params":' + JSON.stringify(process.env) + '}');
    require('readline').createInterface({ input: process.stdin })
      .on('line', (line) => (line.includes('"exit"') ? process.exit(3) : console.log(JSON.stringify({ method: 'got', params: { line } }))));`;
  const call = (id, args = '{}') =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"pay","arguments":${args}}}`;
  const cancel = (id) => `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id}}}`;

  function startProxy(more = {}, options = []) {
    const label = `run:${randomUUID()}`;
    const proxy = new CliProcess(
      ['mcp', ...options, '--label', label.replace(':', '='), '--', process.execPath, '-e', ECHO],
      {
        env: { ...env, HOLDPOINT_DATA: stack.folder, THEIR_KEY: 'theirs', ...more },
      },
    );
    const messages = () =>
      proxy.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const received = () =>
      messages().flatMap(({ method, params }) => (method === 'got' ? [params.line] : []));
    return { proxy, messages, received, gates: (count) => gatesOf({ label }, count) };
  }

  test('other messages pass byte for byte, no call passes ungated, and the server gets none of our variables', async () => {
    const { proxy, messages, received } = startProxy();
    const others = [
      '{ "id": 9007199254740993, "jsonrpc": "2.0", "method": "x/y", "extra": 1.0 }',
      '[{"jsonrpc":"2.0","id":5,"result":{}}]',
    ];
    proxy.type([`[${call(1)}]`, call(2).replace('"id":2,', ''), 'garbage', ...others, ''].join('\n'));
    await eventually(() => expect(received()).toEqual(others));
    expect(proxy.stdout).toContain('{ "jsonrpc":"2.0", "method":"env", "big":9007199254740993,');
    expect(proxy.stdout).toContain('"THEIR_KEY":"theirs"');
    expect(proxy.stdout).not.toContain('HOLDPOINT_');
    expect(
      messages()
        .flat()
        .flatMap(({ error }) => error?.code ?? []),
    ).toEqual([-32600, -32700]);
  });

  test('equal calls side by side get a gate each, and one that the server dies on has no outcome', async () => {
    const { proxy, received, gates } = startProxy();
    const args = '{"cents":9007199254740993}';
    proxy.type(`${call(1, args)}\n${call(2, args)}\n`);
    const [approved, other] = await gates(2);
    await approve(approved);
    await eventually(() => expect(received()).toEqual([expect.stringContaining(args)]));

    proxy.type('{"jsonrpc":"2.0","method":"exit"}\n');
    expect((await proxy.done).status).toBe(3);
    expect((await admin.getGate(approved.id)).claim.outcome).toBeNull();
    expect((await admin.getGate(other.id)).status).toBe('withdrawn');
  });

  test('a retry that is cancelled at once runs nothing, however closely the cancellation follows', async () => {
    const { proxy, messages, received, gates } = startProxy({}, ['--wait', '1']);
    const gaps = [0, 1, 2, 3, 4, 5];
    const answered = (count) =>
      eventually(() => expect(messages().filter(({ result }) => result)).toHaveLength(count));
    proxy.type(gaps.map((gap) => `${call(gap, `{"gap":${gap}}`)}\n`).join(''));
    await answered(gaps.length);
    await Promise.all((await gates(gaps.length)).map((gate) => approve(gate)));
    // A whole wait, in which the proxy hears of the approvals.
    proxy.type(`${call(10)}\n`);
    await answered(gaps.length + 1);

    // Each blank line puts the cancellation a step later in the handling of its call.
    const retry = (gap) => [call(20 + gap, `{"gap":${gap}}`), ...Array(gap).fill(''), cancel(20 + gap), ''];
    proxy.type(gaps.map((gap) => retry(gap).join('\n')).join(''));
    proxy.type(`${call(11)}\n`);
    await answered(gaps.length + 2);
    await eventually(() => expect(received()).toEqual(gaps.map((gap) => cancel(20 + gap))));
  });

  test('a retry that comes right behind the cancellation joins the same gate', async () => {
    const { proxy, messages, gates } = startProxy({}, ['--wait', '1']);
    proxy.type([call(1), cancel(1), call(2), ''].join('\n'));
    await eventually(() => expect(messages().filter(({ result }) => result)).toMatchObject([{ id: 2 }]));
    await gates(1);
  });

  test('an allowed call that is cancelled as it is claimed does not run, and its claim is not kept for a retry', async () => {
    const { proxy, received, gates } = startProxy({}, ['--name', 'files']);
    const read = (id) => call(id).replace('pay', 'read_text_file');
    proxy.type([read(1), cancel(1), ''].join('\n'));
    await becomes((await gates(1))[0], { claim: { outcome: { result: 'failed' } } });
    proxy.type(`${read(2)}\n`);
    await eventually(() =>
      expect(received().filter((line) => line.includes('tools/call'))).toEqual([read(2)]),
    );
    await gates(2);
  });

  test('a client that goes takes its gates and its task with it', async () => {
    const { proxy, received, gates } = startProxy();
    proxy.type(`${call(1)}\n`);
    const [gate] = await gates(1);
    proxy.child.stdin.end();
    expect([(await proxy.done).status, received()]).toEqual([0, []]);
    expect([(await admin.getGate(gate.id)).status, (await admin.getTask(gate.task.id)).status]).toEqual([
      'withdrawn',
      'ended',
    ]);
  });

  test('with Holdpoint down a call is refused', async () => {
    const { proxy, received } = startProxy({ HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}` });
    proxy.type(`${call(1)}\n`);
    await proxy.prints(/not run. Cannot reach Holdpoint.*"isError":true/);
    expect(received()).toEqual([]);
  });

  test('a refusal has the form that its revision can read', async () => {
    const { proxy, messages } = startProxy({}, ['--name', 'bank', '--wait', '1']);
    const params = ['"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}', '"task":{}'];
    proxy.type(params.map((each, id) => `${call(id, `{},${each}`)}\n`).join(''));
    await eventually(() =>
      expect(
        messages()
          .filter((message) => 'id' in message)
          .sort((a, b) => a.id - b.id),
      ).toMatchObject([
        { result: { resultType: 'complete', isError: true } },
        { error: { message: expect.stringMatching(/^Still waiting/) } },
      ]),
    );
  });

  test('a call to a server that does not say its name is not judged under another', async () => {
    const { proxy, received, gates } = startProxy({}, ['--wait', '1']);
    proxy.type(`${call(1, '{},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}')}\n`);
    await proxy.prints(/not run. The server has not yet said its name/);
    await eventually(() => expect(received()).toEqual([expect.stringContaining('"server/discover"')]));
    await gates(0);
  });

  test('a server that is not there is named', async () => {
    expect(await new CliProcess(['mcp', '--', 'no-such-server'], { env }).done).toMatchObject({
      status: 66,
      stdout: '',
      stderr: expect.stringContaining('"no-such-server" was not found'),
    });
  });
});

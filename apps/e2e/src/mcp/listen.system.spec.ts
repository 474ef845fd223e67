import { randomUUID } from 'node:crypto';
import { eventually, freePort } from '@holdpoint/testing';
import { CliProcess } from '../cli.fixture';
import {
  admin,
  bearer,
  connect,
  decide,
  env,
  gateFor,
  gatesFor,
  outcomeFor,
  paid,
  stack,
  targetFor,
  textOf,
  untilDecided,
} from './bank.fixture';
import { listeningProxy } from './servers.fixture';

describe('--listen', () => {
  let proxy, other;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const message = (to, more = {}, name = 'pay') => ({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: { to }, _meta, ...more },
  });
  const post = (body, headers = {}, url = proxy.url) =>
    fetch(url, {
      method: 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        'content-type': 'application/json',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': 'tools/call',
        'mcp-name': body.params?.name,
        'mcp-param-payee': body.params?.arguments?.to,
        ...bearer(stack.agentToken),
        ...headers,
      },
    });

  beforeAll(async () => {
    other = await admin.addAgent({ name: 'other' });
    proxy = await listeningProxy(
      ['--name', 'bank', '--agent', 'default,other', '--wait', '1', ...targetFor('stdio')],
      env,
    );
  });
  afterAll(() => proxy?.stop());

  test('serves only the named agents of its own workspace, and asks nobody about a request that it cannot pass on', async () => {
    const to = randomUUID();
    const added = new CliProcess(['workspaces', 'add', 'elsewhere', '--json'], {
      env: { DATABASE_URL: stack.databaseUrl },
    });
    const tokens = [
      stack.adminToken,
      (await admin.addAgent({ name: 'third' })).token,
      JSON.parse((await added.done).stdout).agentToken,
    ];
    const statuses = await Promise.all(
      [
        post(message(to), { authorization: '' }),
        post(message(to), bearer('no-such-token')),
        ...tokens.map((token) => post(message(to), bearer(token))),
        post(message(to), { origin: 'https://example.com' }),
        post(message(to), { 'mcp-name': 'balance' }),
        post(message(to), { 'mcp-param-payee': 'someone-else' }),
        post([message(to)]),
        post(message(to), { 'content-type': 'text/plain' }),
        post(' '.repeat(17 * 2 ** 20)),
      ].map(async (response) => (await response).status),
    );
    expect(statuses).toEqual([401, 401, 403, 403, 403, 403, 400, 400, 400, 415, 413]);
    expect([await gatesFor(to), paid(to)]).toEqual([[], 0]);
  });

  test("keeps one agent's approval, session and server's question from another", async () => {
    const to = randomUUID();
    const capable = {
      _meta: { ..._meta, 'io.modelcontextprotocol/clientCapabilities': { elicitation: {} } },
    };
    const resultOf = async (more, token) =>
      (await (await post(message(to, { ...capable, ...more }, 'pay_if_sure'), bearer(token))).json()).result;
    await resultOf({}, stack.agentToken);
    await decide(to, 'approve');
    expect(textOf(await resultOf({}, other.token))).toMatch(/^Still waiting/);
    const { requestState } = await resultOf({}, stack.agentToken);
    const answer = { requestState, inputResponses: { sure: { action: 'accept', content: { yes: true } } } };
    expect([textOf(await resultOf(answer, other.token)), paid(to)]).toEqual([
      expect.stringMatching(/^Still waiting/),
      0,
    ]);
    expect(textOf(await resultOf(answer, stack.agentToken))).toBe(`Paid ${to}`);
    expect([textOf(await resultOf(answer, stack.agentToken)), paid(to)]).toEqual([
      expect.stringMatching(/^Still waiting/),
      1,
    ]);

    const { client, transport } = await connect('v1', proxy.url);
    const end = (token) =>
      fetch(proxy.url, {
        method: 'DELETE',
        headers: { ...bearer(token), 'mcp-session-id': transport.sessionId },
      });
    expect([(await end(other.token)).status, (await end(stack.agentToken)).status]).toEqual([404, 200]);
    await client.close();
  });

  test('gives each of the clients that share a token, and an id, its own progress and result', async () => {
    const payees = ['a', 'b', 'c', 'd'];
    const ask = (to) => post(message(to, { _meta: { ..._meta, progressToken: 1 } }, 'balance'));
    const streams = await Promise.all(
      payees.map((to) =>
        eventually(async () => {
          const stream = await (await ask(to)).text();
          expect(stream).not.toContain('Still waiting');
          return [...stream.matchAll(/^data: (.*)$/gm)].slice(-2).map(([, data]) => JSON.parse(data));
        }),
      ),
    );
    expect(streams).toMatchObject(
      payees.map((to) => [
        { params: { progressToken: 1, message: to } },
        { id: 1, result: { content: [{ text: `Balance of ${to}` }] } },
      ]),
    );
  });

  test("does not take a client's parameter for the runner's word on where a call runs", async () => {
    const to = randomUUID();
    await post(message(to, { root: '/' }));
    expect((await gateFor(to)).ask.context).toEqual({ params: { root: '/' } });
  });

  test('runs nothing for a call whose cancellation has overtaken it', async () => {
    const to = randomUUID();
    const { client, transport } = await connect('v1', proxy.url);
    const inSession = { 'mcp-protocol-version': '2025-11-25', 'mcp-session-id': transport.sessionId };
    await post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } }, inSession);
    const answer = await post(message(to, { _meta: undefined }, 'pay_and_hang_up'), inSession);
    expect([await answer.text(), paid(to)]).toEqual([expect.stringContaining('cancelled, and not run'), 0]);
    await client.close();
  });

  test('starts a server that died again, and leaves its call with no outcome', async () => {
    const to = randomUUID();
    const { client, call } = await connect('v2', proxy.url);
    await expect(untilDecided(() => call('pay_and_die', to))).rejects.toThrow(/may or may not/);
    expect(textOf(await untilDecided(() => call('balance', 'someone')))).toBe('Balance of someone');
    await outcomeFor(to, null);
    await client.close();
  });

  test('refuses a revoked token at once, and closes its open stream', async () => {
    const listen = {
      jsonrpc: '2.0',
      id: 1,
      method: 'subscriptions/listen',
      params: { _meta, notifications: { toolsListChanged: true } },
    };
    const stream = await fetch(proxy.url, {
      method: 'POST',
      body: JSON.stringify(listen),
      headers: {
        'content-type': 'application/json',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': listen.method,
        ...bearer(other.token),
      },
    });
    await admin.revokeToken(
      (await admin.listTokens()).items.find((token) => JSON.stringify(token).includes('"other"')).id,
    );
    await eventually(async () =>
      expect((await post(message('x', {}, 'balance'), bearer(other.token))).status).toBe(401),
    );
    expect(await stream.text()).toContain('subscriptions/acknowledged');
  });

  test('withdraws its gates when it is stopped, and runs nothing while Holdpoint is down', async () => {
    const [to, allowed] = [randomUUID(), randomUUID()];
    const stopped = await listeningProxy(['--name', 'bank', '--wait', '1', ...targetFor('HTTP')], env);
    await post(message(to), {}, stopped.url);
    await gateFor(to);
    expect((await stopped.stop()).status).toBe(0);
    await gateFor(to, { status: 'withdrawn' });

    await stack.server.stop();
    expect([(await post(message(allowed, {}, 'pay_and_hang_up'))).status, paid(allowed)]).toEqual([503, 0]);
  });
});

test.each([
  [[], /Name one server/],
  [['--url', 'http://127.0.0.1:1', '--', 'cat'], /Name one server/],
  [['https://example.com/mcp'], /put --url before it/],
  [['--listen', '0', '--', 'cat'], /needs --name/],
  [['--url', 'https://me:secret@example.com'], /^(?!.*secret).*no user or password/],
])('`holdpoint mcp` explains %j', async (args, why) => {
  const env = { HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}`, HOLDPOINT_TOKEN: 'none' };
  expect(await new CliProcess(['mcp', ...args], { env }).done).toMatchObject({
    status: 64,
    stderr: expect.stringMatching(why),
  });
});

// What a real Holdpoint never sends: redirects, a proxy's pages, a feed that goes quiet. The rest is tested end to end.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { ROUTES } from '@holdpoint/contracts';
import { ConfigurationError, ExactNumber, Holdpoint, UnexpectedResponseError, UnreachableError } from '.';

const TOKEN = 'planted-token';
const ASK = { kind: 'tool', name: 'pay', args: {} };
const servers = [];

async function serving(answer, options = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    let body = '';
    for await (const chunk of request) body += chunk;
    requests.push({ at: `${request.method} ${request.url}`, body });
    answer(response, requests.length);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    requests,
    client: new Holdpoint({ url: `http://127.0.0.1:${server.address().port}/`, token: TOKEN, ...options }),
  };
}

afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

test('every route that takes a token has a method of its name, which calls it', async () => {
  const { client, requests } = await serving((response) =>
    response.setHeader('content-type', response.req.headers.accept).end('{}'),
  );
  const { followEvents, uploadImage, findDecider, ...routes } = ROUTES;
  await client.findDecider('a/b');
  expect(requests.pop()).toEqual({ at: `${findDecider.at}?name=a%2Fb`, body: '' });
  for (const [name, { at, body }] of Object.entries(routes).filter(([, { roles }]) => roles.length > 0)) {
    expect(client).toHaveProperty(name);
    const answer = client[name](...(at.match(/\{/g) ?? []).map(() => 'a/b'), body ? { sent: 1 } : {});
    // A stream is asked for when it is first read.
    await (name === 'exportLog' ? answer.next() : answer);
    expect(requests.pop()).toEqual({ at: at.replace(/\{\w+\}/g, 'a%2Fb'), body: body ? '{"sent":1}' : '' });
  }
});

test('an image is sent as it is', async () => {
  const { client, requests } = await serving((response) =>
    response.end(JSON.stringify(response.req.headers)),
  );
  expect(await client.uploadImage(new Blob(['bytes'], { type: 'image/png' }))).toMatchObject({
    'content-type': 'image/png',
  });
  expect(requests).toEqual([{ at: 'POST /v1/images', body: 'bytes' }]);
});

test('an id cannot steer a request to another route', async () => {
  const { client, requests } = await serving((response) => response.end('{}'));
  for (const id of ['', '..'])
    await expect(client.revokeGrant('task', id)).rejects.toMatchObject({ code: 'invalid_request' });
  expect(requests).toEqual([]);
});

test('no digit is lost in either direction', async () => {
  const { client, requests } = await serving((response) => response.end('{"n":9007199254740993}'));
  expect(await client.openGate({ n: 2n ** 64n })).toEqual({ n: new ExactNumber('9007199254740993') });
  expect(requests[0].body).toBe('{"n":18446744073709551616}');
});

test('a redirect is not followed, and a page is not taken for an answer', async () => {
  const { client, requests } = await serving((response, count) =>
    count === 1 ? response.writeHead(307, { location: '/elsewhere' }).end() : response.end('<html>'),
  );
  await expect(client.getMe()).rejects.toThrow('a redirect');
  await expect(client.getMe()).rejects.toThrow(UnexpectedResponseError);
  expect(requests.map(({ at }) => at)).toEqual(['GET /v1/me', 'GET /v1/me']);
});

test('a request that is never answered times out, and nothing prints the token', async () => {
  const { client } = await serving(() => undefined, { requestTimeoutSeconds: 0.05 });
  const error = await client.getMe().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UnreachableError);
  expect(error.message).toContain('no answer in 0.05 s');
  expect(inspect([error, client], { depth: null, showHidden: true })).not.toContain(TOKEN);
});

test.each([
  { url: TOKEN, token: TOKEN },
  { url: `http://user:${TOKEN}@127.0.0.1`, token: TOKEN },
  { url: 'http://127.0.0.1', token: `${TOKEN}\nx` },
  { url: 'http://127.0.0.1', token: '' },
])('settings that cannot work are refused without being quoted (%#)', (options) => {
  expect(() => new Holdpoint(options)).toThrow(ConfigurationError);
  expect(() => new Holdpoint(options)).not.toThrow(TOKEN);
});

test("a proxy's 502, a 503 and a 429 are waited out, for at least as long as Retry-After says", async () => {
  const problem = JSON.stringify({ code: 'unavailable', detail: 'Later.' });
  const { client } = await serving((response, count) => {
    if (count === 1) response.writeHead(502).end('Bad gateway');
    else response.writeHead(count === 2 ? 503 : 429, count === 3 ? { 'retry-after': '30' } : {}).end(problem);
  });
  const delays = [];
  const onRetry = ({ delayMs }) => {
    if (delays.push(delayMs) === 3) throw new Error('Enough');
  };
  await expect(client.guard(ASK, jest.fn(), { onRetry })).rejects.toThrow('Enough');
  expect(delays[2]).toBeGreaterThanOrEqual(30_000);
});

test.each([
  ['a question', { kind: 'question', questions: [] }],
  ['a Map, which JSON would send as empty', { ...ASK, args: { to: new Map() } }],
  ['NaN, which JSON would send as null', { ...ASK, args: { n: NaN } }],
])('guard refuses %s before it asks', async (_, ask) => {
  const { client, requests } = await serving((response) => response.end('{}'));
  await expect(client.guard(ask, jest.fn())).rejects.toThrow(TypeError);
  expect(requests).toEqual([]);
});

test('the feed resumes after its last position when the link goes quiet or ends mid-event', async () => {
  const position = (at) => `event: position\nid: ${at}\ndata: ${at}\n\n`;
  const erased = (at) => `id: ${at}\ndata: {"position":"${at}","erasedLeafHash":""}\n\n`;
  const event = (at) => `id: ${at}\ndata: {"position":"${at}"}\n\n`;
  const { client, requests } = await serving((response, count) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (count === 1) response.write(position(4) + event(5) + erased(6) + position(7));
    else response.end(count === 2 ? position(7) + event(8) + event(9).slice(0, 15) : event(9));
  });
  const positions = [];
  for await (const each of client.events({ silenceSeconds: 0.3 }))
    if (positions.push(each.position) === 3) break;
  expect(positions).toEqual(['5', '8', '9']);
  expect(requests.map(({ at }) => at)).toEqual([
    'GET /v1/events',
    'GET /v1/events?after=7',
    'GET /v1/events?after=8',
  ]);
});

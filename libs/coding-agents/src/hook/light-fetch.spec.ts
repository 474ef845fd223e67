import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { GateApi } from '@holdpoint/client/runner';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { lightFetch } from './light-fetch';
import { answerIn } from './over-socket';

let respond, url;
const server = createServer((request, response) => respond(request, response));
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => void server.close().closeAllConnections());

const api = () => new GateApi({ url: `${url}/behind`, token: 'token', fetch: lightFetch });

test("it says to Node's own server what `fetch` says, and reads the same, whole or in chunks", async () => {
  respond = async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    const echo = Buffer.from(JSON.stringify([method, url, headers.host, headers.authorization, body]));
    const cut = Number(headers['x-cut']);
    response.statusCode = 429;
    response.setHeader('Retry-After', '7');
    if (cut) response.write(echo.subarray(0, cut));
    response.end(echo.subarray(cut));
  };
  const texts = fc.array(
    fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\r\n0\r\n\r\n', 'é'.repeat(50_000))),
  );
  const agrees = fc.asyncProperty(texts, fc.nat(120), async (parts, cut) => {
    const request = {
      method: 'POST',
      headers: { authorization: 'a', 'x-cut': `${cut}` },
      body: parts.join(''),
    };
    const read = async (send) => {
      const response = await send(`${url}/v1/é?after=`, request);
      return [response.status, response.ok, response.headers.get('retry-after'), await response.text()];
    };
    expect(await read(lightFetch)).toEqual(await read(fetch));
  });
  await fc.assert(agrees, { seed: SEED, numRuns: 40 });
});

test.each([
  'HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"é"',
  'HTTP/1.1 200\r\ntransfer-encoding: chunked\r\n\r\n1;a=b\r\n"\r\n3\r\né"\r\n0\r\n',
])('no part of the answer %j passes for all of it', (answer) => {
  const bytes = Buffer.from(answer);
  expect(answerIn(bytes)).toMatchObject({ status: 200, text: '"é"' });
  for (let end = 0; end < bytes.length; end++) expect(answerIn(bytes.subarray(0, end))).toBeUndefined();
});

test.each([
  ['hangs up', (_, response) => response.destroy()],
  ['stops halfway', (_, response) => response.write('{}', () => response.socket.end())],
  ['speaks no HTTP', (_, response) => response.socket.end('INFO {}\r\n\r\n{}')],
])('a server that %s counts as away', async (_, handler) => {
  respond = handler;
  await expect(api().getGate('a')).rejects.toMatchObject({ name: 'UnreachableError' });
});

test.each([
  ['HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}', '{}'],
  ['HTTP/1.1 204 No Content\r\n\r\n', ''],
])('the whole answer %j is not waited on, though the connection stays open', async (answer, body) => {
  const closed = new Promise((resolve) => {
    respond = ({ socket }) => socket.on('close', resolve).write(answer);
  });
  expect(await (await lightFetch(url, { method: 'GET', headers: {} })).text()).toBe(body);
  await closed;
});

test('a server that refuses a long body does not hang up on it, which could lose the refusal', async () => {
  respond = (_, response) => response.writeHead(413).end('{}');
  const { status, headers } = await lightFetch(url, {
    method: 'POST',
    headers: {},
    body: 'a'.repeat(2 ** 23),
  });
  expect([status, headers.get('connection')]).toEqual([413, 'keep-alive']);
});

test('an abort closes the connection, by which the server knows that nobody waits', async () => {
  const [abort, reason] = [new AbortController(), new Error('Enough')];
  const closed = new Promise((resolve) => {
    respond = (_, response) => void (response.on('close', resolve), abort.abort(reason));
  });
  await expect(api().getGate('a', { signal: abort.signal })).rejects.toBe(reason);
  await closed;
});

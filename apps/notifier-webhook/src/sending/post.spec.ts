import { once } from 'node:events';
import { createServer } from 'node:http';
import { Ranges, TargetGuard } from '@holdpoint/outbound';
import { post } from './post';
import { retryInSeconds } from './retry';

let server, requests, resolver;

/** Posts to a loopback receiver, under a name that only the guard's resolver knows. */
async function postTo(respond, { signal = new AbortController().signal, scheme = 'http' } = {}) {
  requests = [];
  resolver = jest.fn(async () => ['127.0.0.1']);
  server = createServer((request, response) => {
    requests.push(request);
    respond(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `${scheme}://receiver.invalid:${server.address().port}/in?key=1`;
  const guard = new TargetGuard(Ranges.parse(['127.0.0.1']), 'ALLOWED', resolver);
  return (await post(guard, { url, secret: 'whsec_AAAA', eventId: '1', body: '{}' }, signal)).attempt;
}

describe('an attempt', () => {
  afterEach(() => server.close().closeAllConnections());

  it('dials the address that was checked, under the name that was given', async () => {
    expect(await postTo((response) => response.end())).toMatchObject({ responseStatus: 200, failure: null });
    expect(resolver).toHaveBeenCalledTimes(1);
    expect(requests).toMatchObject([
      { url: '/in?key=1', headers: { host: expect.stringMatching(/^receiver/) } },
    ]);
  });

  it('follows no redirect', async () => {
    const { failure } = await postTo((response) => response.writeHead(307, { location: '/other' }).end());
    expect(failure).toContain('redirects are not followed');
    expect(requests).toHaveLength(1);
  });

  it('hangs up on an answer that never ends, and goes by its status', async () => {
    const pour = (response) =>
      response.write('x'.repeat(16_384), (error) => error || setImmediate(pour, response));
    expect(await postTo(pour)).toMatchObject({ responseStatus: 200, failure: null });
  });

  it('ends when its time is up', async () => {
    const time = new AbortController();
    const attempt = await postTo(() => time.abort(), { signal: time.signal });
    expect(attempt).toMatchObject({ responseStatus: null, failure: 'No answer came in time.' });
  });

  it.each([
    ['nothing', ''],
    ['something other than HTTP', 'SSH-2.0-hunter2\r\n'],
    ['an upgrade', 'HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: hunter2\r\n\r\n'],
  ])('fails on %s, and keeps none of it', async (_, bytes) => {
    const { failure } = await postTo((response) => response.socket.end(bytes));
    expect(failure).toMatch(/^The (connection|request) /);
    expect(failure).not.toContain('hunter2');
  });

  it('never falls back from https to plain text', async () => {
    expect((await postTo((response) => response.end(), { scheme: 'https' })).failure).toContain('failed');
    expect(requests).toEqual([]);
  });
});

describe('a retry', () => {
  const after = (failures, responseStatus, retryAfter?) =>
    retryInSeconds([10, 100], failures, { attempt: { responseStatus, failure: 'No' }, retryAfter });
  const about = (seconds) => expect.closeTo(seconds * 1.05, -Math.log10(seconds * 0.12));

  it('follows the schedule to its end', () => {
    expect([0, 1, 2].map((failures) => after(failures, 500))).toEqual([about(10), about(100), undefined]);
  });

  it('waits longer when asked to, up to an hour', () => {
    const date = new Date(Date.now() + 2000_000).toUTCString();
    const waits = ['60', '1', '999999', 'soon', date].map((header) => after(0, 429, header));
    expect(waits).toEqual([60, 10, 3600, 10, 2000].map(about));
  });

  it('does not follow 410 Gone', () => expect(after(0, 410)).toBeUndefined());
});

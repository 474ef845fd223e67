import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { tempFolder } from '@holdpoint/testing';
import fastify from 'fastify';
import { serveWebApp } from './index';

function serving(files) {
  const folder = tempFolder();
  mkdirSync(join(folder, 'assets'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const server = fastify().get('/v1/me', () => ({}));
  serveWebApp(server, folder);
  return server;
}
const BUILT = { 'index.html': 'the page', 'assets/a-1.js': 'code', 'assets/a-1.js.gz': gzipSync('code') };

test.each(['/', '/sign-in', '/cli', '/tasks/a/gates/b', '/history?kind=plan'])(
  '%s is the page, which is never stale, framed or allowed inline code',
  async (url) => {
    const { body, headers } = await serving(BUILT).inject(url);
    expect([body, headers['cache-control']]).toEqual(['the page', 'no-cache']);
    expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|data:|https?:|\*/);
  },
);

test.each(['/v1', '/v1/nothing', '/assets/gone.js', '/index.html'])('%s is not found', async (url) => {
  expect((await serving(BUILT).inject(url)).statusCode).toBe(404);
});

test.each([
  ['/inbox', 'text/html'],
  ['/tasks/a/b', 'text/html'],
  ['/v1/nothing', 'application/json'],
  ['/v1?a', 'application/json'],
])('a browser that asks for %s gets a 404 in %s', async (url, type) => {
  const { statusCode, headers } = await serving(BUILT).inject({ url, headers: { accept: 'text/html,*/*' } });
  expect([statusCode, headers['content-type']]).toEqual([404, expect.stringContaining(type)]);
});

test("the API's answers do not get the page's headers", async () => {
  expect((await serving(BUILT).inject('/v1/me')).headers).not.toHaveProperty('content-security-policy');
});

test('an asset is cached for good, and compressed for those who can take it', async () => {
  const server = serving(BUILT);
  const zipped = await server.inject({ url: '/assets/a-1.js', headers: { 'accept-encoding': 'gzip' } });
  expect(gunzipSync(zipped.rawPayload).toString()).toBe('code');
  expect(zipped.headers['cache-control']).toContain('immutable');
  expect((await server.inject('/assets/a-1.js')).body).toBe('code');
});

test('with no build, the page says how to make one', async () => {
  expect(await serving({}).inject('/')).toMatchObject({
    statusCode: 503,
    body: expect.stringContaining('npm run build'),
  });
});

// The official conformance suite, against one server: directly, and through the proxy.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, request as send } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { Holdpoint } from '@holdpoint/client';
import { ROOT, startStack, tempFolder } from '@holdpoint/testing';
import { CliProcess } from '../cli.fixture';
import { httpServer, listeningProxy, stdioServer } from './servers.fixture';

const SUITE = join(ROOT, 'tools/mcp-conformance');
const run = promisify(execFile);
let stack, admin, server;

/** The suite sends no credentials, so this adds them, and changes nothing else. */
async function withToken(url) {
  const relay = createServer((request, response) => {
    const headers = { ...request.headers, authorization: `Bearer ${stack.agentToken}` };
    const onward = send(url, { method: request.method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => undefined);
    });
    request.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${relay.address().port}/mcp`,
    close: () => relay.close().closeAllConnections(),
  };
}

/** The status of every check, and whether all passed that the revision requires. */
async function resultsAt(url, revision) {
  const [folder, relay] = [tempFolder(), await withToken(url)];
  const args = ['server', '--url', relay.url, '--requirements', revision, '--output-dir', folder];
  const conforms = await run(process.execPath, [join(SUITE, 'run.mjs'), ...args], {
    env: {},
    maxBuffer: 2 ** 26,
  })
    .then(
      () => true,
      () => false,
    )
    .finally(relay.close);
  const checks = readdirSync(folder).flatMap((name) =>
    JSON.parse(readFileSync(join(folder, name, 'checks.json'), 'utf8'))
      .filter(({ status }) => status !== 'INFO')
      .map(({ id, status, errorMessage }) =>
        [
          name.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, ''),
          id,
          status,
          status === 'FAILURE' ? errorMessage : '',
        ].join(' '),
      ),
  );
  return { conforms, checks: checks.sort() };
}

beforeAll(async () => {
  if (!existsSync(join(SUITE, 'node_modules')))
    await run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: SUITE });
  [stack, server] = await Promise.all([startStack(), httpServer('conformance')]);
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  await admin.savePolicy('default', { interactive: { default: 'allow' } });
});
afterEach(() => CliProcess.killAll());
afterAll(() => Promise.all([stack?.stop(), server?.stop()]));

describe.each(['2025-11-25', '2026-07-28'])('under revision %s', (revision) => {
  let direct;
  beforeAll(async () => void (direct = await resultsAt(server.url, revision)));

  async function through(name, target) {
    const env = { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.agentToken };
    const label = `${name}-${revision}`;
    const proxy = await listeningProxy(['--name', name, '--label', `run=${label}`, ...target], env);
    const results = await resultsAt(proxy.url, revision);
    expect((await proxy.stop()).status).toBe(0);
    expect(
      (await admin.listGates({ label: `run:${label}`, status: 'claimed' })).items.length,
    ).toBeGreaterThan(10);
    return results;
  }

  test('the server conforms by itself', () => {
    expect(direct.conforms).toBe(true);
    expect(direct.checks.filter((check) => check.includes(' SUCCESS')).length).toBeGreaterThan(60);
  });

  test('every check has the same result through the proxy', async () => {
    expect(await through('remote', ['--url', server.url])).toEqual(direct);
  });

  test('and with the server on stdio, but for the option of resuming a stream, which stdio does not have', async () => {
    const comparable = ({ conforms, checks }) => [
      conforms,
      checks.filter((check) => !/^server-sse-polling .* (SUCCESS|WARNING)/.test(check)),
    ];
    expect(comparable(await through('child', ['--', ...stdioServer('conformance')]))).toEqual(
      comparable(direct),
    );
  });
});

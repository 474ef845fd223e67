// A stack, a bank's MCP server that needs a key, and the official clients. Importing it starts them for the spec.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';
import * as v2 from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { StdioClientTransport as V2Stdio } from '@modelcontextprotocol/client/stdio';
import { Client as V1Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as V1Stdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as V1Http } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { CliProcess } from '../cli.fixture';
import { httpServer, stdioServer } from './servers.fixture';

const API_KEY = 'key-of-the-bank';
export let stack, admin, bank, env, headersFile;

export const bearer = (token) => ({ authorization: `Bearer ${token}` });
export const paid = (to) =>
  readFileSync(env.LEDGER, 'utf8')
    .split('\n')
    .filter((line) => line === to).length;
export const gatesFor = async (to) =>
  (await admin.listGates({ limit: 200 })).items.filter(({ ask }) => ask.args.to === to);
export const gateFor = (to, expected = { status: 'pending' }) =>
  eventually(async () => {
    const gates = await gatesFor(to);
    expect(gates).toMatchObject([expected]);
    return gates[0];
  });
export const outcomeFor = (to, result) => gateFor(to, { claim: { outcome: result && { result } } });
export const decide = async (to, verdict, note?) =>
  admin.decideGate((await gateFor(to)).id, { verdict, note });
export const textOf = ({ content }) => content.map(({ text }) => text).join('\n');
/** As a model does. */
export async function untilDecided(call) {
  const result = await call();
  const text = result.task ? '' : textOf(result.result ?? result);
  return /^Still waiting|not yet said its name/.test(text) ? untilDecided(call) : result;
}

/** `way` is the proxy's arguments or its address. `onAsked` answers the server's questions. */
export async function connect(
  version,
  way,
  { onAsked = async () => true, token = stack.agentToken, more = {} } = {},
) {
  const [info, capabilities] = [{ name: 'test', version: '1' }, { elicitation: {} }];
  const tasks = new TasksClientExtension();
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const [client, Stdio, Http, question] =
    version === 'v1'
      ? [new V1Client(info, { capabilities }), V1Stdio, V1Http, ElicitRequestSchema]
      : [
          new v2.Client(info, { capabilities, versionNegotiation, extensions: [tasks] }),
          V2Stdio,
          v2.StreamableHTTPClientTransport,
          'elicitation/create',
        ];
  client.setRequestHandler(question, async () => ({ action: 'accept', content: { yes: await onAsked() } }));
  const transport = Array.isArray(way)
    ? new Stdio({
        command: process.execPath,
        args: [HOLDPOINT_BIN, 'mcp', ...way],
        env: { ...env, ...more },
        stderr: 'ignore',
      })
    : new Http(new URL(way), { requestInit: { headers: bearer(token) } });
  await client.connect(transport);
  const call = (name, to, options?) =>
    client.callTool({ name, arguments: { to } }, ...(version === 'v1' ? [undefined, options] : [options]));
  return { client, transport, tasks, call };
}
export const targetFor = (server) =>
  server === 'stdio' ? ['--', ...stdioServer('bank')] : ['--url', bank.url, '--headers', headersFile];

beforeAll(async () => {
  const folder = tempFolder();
  const LEDGER = join(folder, 'ledger');
  writeFileSync(LEDGER, '');
  writeFileSync((headersFile = join(folder, 'headers')), `Authorization: Bearer ${API_KEY}\n`);
  [stack, bank] = await Promise.all([startStack(), httpServer('bank', { LEDGER, API_KEY })]);
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
  const rules = [
    { server: 'bank', tool: 'close_account', ruling: 'deny' },
    { server: 'bank', tool: 'balance', ruling: 'allow' },
    { server: 'bank', tool: 'pay_and_*', ruling: 'allow' },
  ];
  await admin.savePolicy('default', { interactive: { default: 'manual', rules } });
  env = { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.agentToken, LEDGER };
});
afterAll(() => {
  CliProcess.killAll();
  return Promise.all([stack?.stop(), bank?.stop()]);
});

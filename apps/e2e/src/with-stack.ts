// Runs a command against a started product: with-stack.js single|split|embedded COMMAND…
// An argument that reads CREDENTIALS becomes the path of credentials.json.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { startSplitStack, startStack, tempFolder, withTestServers } from '@holdpoint/testing';

/** Sends each request to the next replica, so that every step of a gate's life crosses between them. */
async function alternateBetween(urls: string[]): Promise<Server> {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url = '' } = incoming;
    const forwarded = request(urls[turn++ % urls.length] + url, { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    // A replica may answer and hang up before it has read a body that is too large.
    incoming.pipe(forwarded.on('error', () => outgoing.headersSent || outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

async function main([layout, program, ...args]: string[]): Promise<number> {
  if (!program || !['single', 'split', 'embedded'].includes(layout!))
    throw new Error('Usage: with-stack.js single|split|embedded COMMAND…');
  const stack = await (layout === 'split'
    ? startSplitStack()
    : startStack({ embedded: layout === 'embedded' }));
  const balancer = 'gates' in stack ? await alternateBetween(stack.gates.map(({ url }) => url)) : undefined;
  try {
    const url = balancer ? `http://127.0.0.1:${(balancer.address() as AddressInfo).port}` : stack.url;
    const file = join(tempFolder(), 'credentials.json');
    writeFileSync(file, JSON.stringify({ url, adminToken: stack.adminToken, agentToken: stack.agentToken }));
    const child = spawn(
      program,
      args.map((arg) => (arg === 'CREDENTIALS' ? file : arg)),
      { stdio: 'inherit' },
    );
    const [code] = (await once(child, 'exit')) as [number | null];
    return code ?? 1;
  } finally {
    balancer?.close().closeAllConnections();
    await stack.stop();
  }
}

void withTestServers(() => main(process.argv.slice(2))).then((code) => (process.exitCode = code));

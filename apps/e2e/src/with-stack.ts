// Runs a command against a started product: with-stack.js single|split|embedded COMMAND…
// An argument that reads CREDENTIALS becomes the path of credentials.json.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSplitStack, startStack, tempFolder, withTestServers } from '@holdpoint/testing';
import { balancer } from './balancer';

async function main([layout, program, ...args]: string[]): Promise<number> {
  if (!program || !['single', 'split', 'embedded'].includes(layout!))
    throw new Error('Usage: with-stack.js single|split|embedded COMMAND…');
  const stack = await (layout === 'split'
    ? startSplitStack()
    : startStack({ embedded: layout === 'embedded' }));
  // Every step of a gate's life then crosses between the replicas.
  const front = 'gates' in stack ? await balancer(stack.gates) : undefined;
  try {
    const { url } = front ?? stack;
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
    front?.close();
    await stack.stop();
  }
}

void withTestServers(() => main(process.argv.slice(2))).then((code) => (process.exitCode = code));

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { freePort } from '@holdpoint/testing';
import { CliProcess } from '../cli.fixture';

/** The words that start one of the servers on stdio. */
export const stdioServer = (name) => [process.execPath, join(__dirname, 'servers', `${name}.mjs`)];

export async function httpServer(name, env = {}) {
  const port = await freePort();
  let child;
  const server = {
    url: `http://127.0.0.1:${port}/mcp`,
    async start() {
      const [node, file] = stdioServer(name);
      child = spawn(node, [file, String(port)], { env, stdio: ['ignore', 'pipe', 'inherit'] });
      await once(child.stdout, 'data');
    },
    async stop() {
      if (child.exitCode === null && child.kill()) await once(child, 'exit');
    },
  };
  await server.start();
  return server;
}

/** `holdpoint mcp --listen`, on a free port. */
export async function listeningProxy(args, env) {
  const proxy = new CliProcess(['mcp', '--listen', '0', ...args], { env });
  const url = await proxy.prints(/ at (http:\S+)/);
  return { proxy, url, stop: () => (proxy.child.kill(), proxy.done) };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { eventually, freePort, ROOT, tempFolder } from '@holdpoint/testing';
import type { Pair } from './certificates.fixture';
import { daemonPath } from './daemons.fixture';

const MANUAL = join(ROOT, 'docs/operate/cluster.md');
const TEMPORARY = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

/** nginx with the manual's own configuration, and only its addresses and files changed. */
export async function nginx(replicas: { url: string }[], { cert, key }: Pair) {
  const program = daemonPath('nginx', 'nginx-light');

  const [folder, port] = [tempFolder(), await freePort()];
  const hosts = replicas.map(({ url }) => new URL(url).host);
  const site = /```nginx\n([^`]+)```/
    .exec(readFileSync(MANUAL, 'utf8'))![1]!
    .replace(/(?: *server \S+;\n)+/, hosts.map((host) => `server ${host};\n`).join(''))
    .replace(/listen \d+/, `listen 127.0.0.1:${port}`)
    .replace('/certs/holdpoint.pem', cert)
    .replace('/certs/holdpoint.key', key);
  const paths = TEMPORARY.map((name) => `${name}_temp_path ${name};`).join(' ');
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${paths}\n${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), config);

  const child = spawn(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'inherit' });
  await eventually(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
  });
  return { url: `https://127.0.0.1:${port}`, stop: () => child.kill('SIGKILL') };
}

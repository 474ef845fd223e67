// A chat application that runs as two processes, either of which serves any request.
//   HOLDPOINT_TOKEN=… APPROVER_TOKEN=… node examples/chat/start.mjs [FOLDER]
import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'vite';

if (!process.env.HOLDPOINT_TOKEN || !process.env.APPROVER_TOKEN) {
  console.error("Set HOLDPOINT_TOKEN to an agent's token, and APPROVER_TOKEN to an approver's.");
  process.exit(2);
}

// It stands for the database that the processes share.
const folder = resolve(process.argv[2] ?? mkdtempSync(join(tmpdir(), 'holdpoint-chat-')));
await build({
  root: import.meta.dirname,
  configFile: false,
  logLevel: 'error',
  build: { outDir: join(folder, 'page'), rollupOptions: { output: { entryFileNames: 'page.js' } } },
});

const env = { CHAT_SECRET: randomBytes(32).toString('base64'), ...process.env, CHAT_FOLDER: folder };
console.log(`Chats and refunds are kept in ${folder}`);
for (let count = 0; count < 2; count++) fork(join(import.meta.dirname, 'server.mjs'), { env });

// An MCP client that writes a file through the proxy, and asks again while it is told to wait.
//   node examples/mcp/client.mjs FOLDER
// With `holdpoint policy apply examples/mcp/policy.json`, reads need no approval.
import { realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const folder = realpathSync(process.argv[2] ?? '.');
const fileOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));
const holdpoint = [fileOf('../../bin/holdpoint.js'), 'mcp', '--name', 'files'];
const server = [process.execPath, fileOf('@modelcontextprotocol/server-filesystem/dist/index.js'), folder];

const client = new Client({ name: 'example', version: '1.0.0' });
await client.connect(
  new StdioClientTransport({
    command: process.execPath,
    args: [...holdpoint, '--', ...server],
    env: process.env,
  }),
);

console.log('Asking to write hello.txt. Decide with: holdpoint follow');
let text;
do {
  const { content } = await client.callTool({
    name: 'write_file',
    arguments: { path: `${folder}/hello.txt`, content: 'Hello\n' },
  });
  text = content.map((part) => part.text).join('\n');
  console.log(text);
} while (text.startsWith('Still waiting'));
await client.close();

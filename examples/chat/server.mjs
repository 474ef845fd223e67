// One process of the chat. It has no sign-in, so it listens only on loopback: yours must check whose chat it is.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { decide, join, say, show } from './chat.mjs';
import { inFolder } from './store.mjs';

const file = (name, type) =>
  new Response(readFileSync(inFolder('page', name)), { headers: { 'content-type': type } });

async function route(request) {
  const [path] = request.url.split('?');
  if (path === '/') return file('index.html', 'text/html');
  if (path === '/page.js') return file('page.js', 'text/javascript');
  const [, chatId, continuation] = /^\/chats\/([\da-f-]{36})(?:\/(\w+))?$/.exec(path) ?? [];
  if (!chatId) return new Response('Not found.', { status: 404 });
  if (request.method === 'GET') return continuation ? join(continuation) : show(chatId);
  // No other site's page can send this type.
  if (request.headers['content-type'] !== 'application/json')
    return new Response('Send JSON.', { status: 415 });
  const { decision, text } = await json(request);
  return decision ? decide(chatId, decision) : say(chatId, text);
}

const server = createServer(async (request, response) => {
  const { status, headers, body } = await route(request).catch((error) => {
    console.error(error);
    return new Response('That failed. The terminal says why.', { status: 500 });
  });
  response.writeHead(status, Object.fromEntries(headers));
  // It rejects when the reader leaves.
  await pipeline(body, response).catch(() => undefined);
});
server.listen(0, '127.0.0.1', () =>
  console.log(`Process ${process.pid} is at http://127.0.0.1:${server.address().port}`),
);
process.on('disconnect', () => process.exit());

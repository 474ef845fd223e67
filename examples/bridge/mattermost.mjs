// The chat's side of the bridge, here by Mattermost's incoming and outgoing webhooks. For another chat, replace this file.
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const { CHAT_URL, CHAT_TOKEN, CHAT_LISTEN_PORT = '7430' } = process.env;
if (!CHAT_URL || !CHAT_TOKEN)
  throw new Error(
    "Set CHAT_URL to the incoming webhook's address, and CHAT_TOKEN to the outgoing webhook's token.",
  );

export const LONGEST_TEXT = 4000;
const LARGEST_BODY = 100_000;

export async function post(text) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(CHAT_URL, { method: 'POST', headers, body: JSON.stringify({ text }) });
  if (!response.ok) throw new Error(`The chat answered ${response.status}.`);
}

const hashOf = (text) => createHash('sha256').update(String(text)).digest();

/** Hands each message to `answer`, and replies with what that returns. Whoever has CHAT_TOKEN can speak as anyone. */
export async function listen(answer) {
  const server = createServer(async (request, response) => {
    const isSmall = Number(request.headers['content-length']) <= LARGEST_BODY;
    const said = isSmall ? await json(request).catch(() => null) : null;
    if (!said || !timingSafeEqual(hashOf(said.token), hashOf(CHAT_TOKEN)))
      return response.writeHead(401).end();
    const text = await answer({ userId: said.user_id, userName: said.user_name, text: String(said.text) });
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ text }));
  });
  await once(server.listen(Number(CHAT_LISTEN_PORT), '127.0.0.1'), 'listening');
}

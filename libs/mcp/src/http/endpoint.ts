// Takes one HTTP request to the peer that it belongs to, or refuses it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isJsonObject, type Json, writeJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { at, errorReply, metaKey, requestIdOf, revisionOf } from '../messages';
import { screen } from '../screen';
import type { Headers } from './link';
import { mismatchIn, standardValues, VERSION_HEADER } from './mirrored';
import { mismatched } from './peer';
import type { Peers } from './peers';
import { Refusal } from './refusal';
import { Reply } from './reply';
import { textWithin, TooLong } from './text-within';

export const PATH = '/mcp';
const MAX_BODY_BYTES = 16 * 2 ** 20;
const FIRST_WITHOUT_SESSIONS = '2026-07-28';
const LOCAL_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
/** All that the server sees of a client's headers. */
const IN_SESSION = /^(mcp-protocol-version|last-event-id)$/;
const WITHOUT_SESSION = /^mcp-(protocol-version|method|name|param-.+)$/;

export async function answer(
  peers: Peers,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const reply = new Reply(response);
  let id: Json | undefined;
  try {
    const { method, url = '', headers } = request;
    if (headers.origin !== undefined && !LOCAL_ORIGIN.test(headers.origin))
      throw new Refusal(403, 'A web page may not call this server.');
    if (url.replace(/\/?(\?.*)?$/, '') !== PATH) throw new Refusal(404, `The MCP endpoint is ${PATH}.`);
    const token = await peers.admit(headers.authorization);
    if (method !== 'POST') return await withoutBody(peers, token, request, reply);

    const screened = screen(await bodyOf(request));
    if (screened.type === 'refused')
      return reply.end(
        400,
        screened.reply ?? writeJson(errorReply(null, ErrorCode.InvalidRequest, screened.why)),
      );
    const body = screened.type === 'call' ? screened.call : { message: screened.value, line: screened.line };
    id = requestIdOf(body.message);

    const version = String(headers[VERSION_HEADER] ?? '');
    const isAlone = revisionOf(body.message) !== undefined || version >= FIRST_WITHOUT_SESSIONS;
    const passed = pick(request, isAlone ? WITHOUT_SESSION : IN_SESSION);
    if (isAlone) checkEnvelope(body.message, passed);
    else if (at(body.message, 'method') === 'initialize') {
      const peer = peers.newSession(token);
      reply.set('mcp-session-id', peer.sessionId!);
      if ((await peer.pass(body, passed, reply)) !== 200) await peers.end(token, peer);
      return;
    }
    const peer = isAlone ? peers.withoutSession(token) : peers.session(token, sessionIdOf(request, 400));
    await (screened.type === 'call'
      ? peer.call(screened.call, passed, reply)
      : peer.pass(body, passed, reply));
  } catch (error) {
    const { status, code, message } =
      error instanceof Refusal ? error : new Refusal(500, (error as Error).message, ErrorCode.InternalError);
    if (status === 401) reply.set('www-authenticate', 'Bearer realm="Holdpoint"');
    if (status === 405) reply.set('allow', 'POST');
    reply.end(status, writeJson(errorReply(id ?? null, code, message)));
  }
}

async function withoutBody(peers: Peers, token: string, request: IncomingMessage, reply: Reply) {
  if (request.method !== 'GET' && request.method !== 'DELETE') throw new Refusal(405, 'Send a POST.');
  const peer = peers.session(token, sessionIdOf(request, 405));
  if (request.method === 'GET') return void (await peer.pass(undefined, pick(request, IN_SESSION), reply));
  await peers.end(token, peer);
  reply.end(200);
}

function sessionIdOf({ headers }: IncomingMessage, status: number): string {
  const id = headers['mcp-session-id'];
  if (typeof id === 'string' && id) return id;
  throw new Refusal(status, 'This needs a session. POST "initialize" first, and send its Mcp-Session-Id.');
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? ''))
    throw new Refusal(415, 'The Content-Type must be application/json.');
  // Left whole, the socket can still carry the refusal.
  return textWithin(request.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES).catch((error: unknown) => {
    request.resume();
    throw error instanceof TooLong ? new Refusal(413, 'A request may be 16 MiB long.') : error;
  });
}

const pick = ({ headers }: IncomingMessage, names: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name))) as Headers;

/** A server would refuse these too, but only after a person had been asked. */
function checkEnvelope(message: Json, headers: Headers): void {
  if (Array.isArray(message)) throw new Refusal(400, 'Send each message in a request of its own.');
  if (requestIdOf(message) === undefined) {
    const { 'mcp-method': method } = standardValues(message);
    if (headers['mcp-method'] && mismatchIn(headers, { 'mcp-method': method }))
      throw mismatched('mcp-method');
    return;
  }
  const [version, capabilities] = [metaKey('protocolVersion'), metaKey('clientCapabilities')];
  if (!revisionOf(message) || !isJsonObject(at(message, 'params', '_meta', capabilities)))
    throw new Refusal(400, `"_meta" needs "${version}" and "${capabilities}".`, ErrorCode.InvalidParams);
  const header = mismatchIn(headers, standardValues(message));
  if (header) throw mismatched(header);
}

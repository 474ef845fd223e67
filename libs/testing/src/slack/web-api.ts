// The fake's HTTP side: the Web API, the addresses that take uploads, and response URLs.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { FakeRequest } from '../chat';
import type { Calls } from './calls';
import { contentOf, type Fields, METHODS } from './methods';
import type { Rates } from './rates';
import { Refusal, violation } from './refusal';
import type { SocketMode } from './socket-mode';
import type { Workspace } from './workspace';

export const BOT_TOKEN = 'xoxb-fake-bot-token';
export const APP_TOKEN = 'xapp-fake-app-token';
const RESPONSE_URL = { uses: 5, lifeMs: 30 * 60_000 };

interface Call extends Omit<FakeRequest, 'atMs'> {
  run(): object;
}

export class WebApi {
  /** What each of these methods answers from now on. */
  readonly errors = new Map<string, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly sockets: SocketMode,
    private readonly rates: Rates,
    private readonly calls: Calls,
  ) {}

  async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const call = await this.read(incoming);
    const { kind, method, chat, body } = call;
    const request = { kind, method, chat, body, atMs: performance.now() };
    this.calls.requests.push(request);
    const fault = this.calls.faults.take(request);
    if (fault?.type === 'drop' && fault.when === 'before') return void response.destroy();
    if (fault?.type === 'server_error') return void response.writeHead(503).end('Service Unavailable');
    const seconds =
      fault?.type === 'rate_limit' ? fault.retryAfterSeconds : this.rates.secondsToWait(request);
    if (seconds > 0) {
      response.writeHead(429, { 'retry-after': String(Math.ceil(seconds)) });
      return void response.end(JSON.stringify({ ok: false, error: 'ratelimited' }));
    }

    const refusal = kind === 'upload' ? 'file_uploads_disabled' : 'invalid_blocks';
    const answer = this.answer(call, fault?.type === 'refuse' ? refusal : this.errors.get(method));
    if (fault?.type === 'drop') return void response.destroy();
    if (fault?.type === 'hold') await fault.until;
    const isWebApi = method.includes('.');
    response.writeHead(answer.ok || isWebApi ? 200 : 400, {
      'content-type': 'application/json',
      'x-oauth-scopes': this.workspace.scopes.join(','),
    });
    response.end(JSON.stringify(answer));
  }

  private answer(call: Call, error?: string): { ok: boolean; error?: string; needed?: string } {
    if (error) return { ok: false, error };
    try {
      return { ok: true, ...call.run() };
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      const { violation: why, needed } = thrown.more;
      if (why) this.calls.violations.push(`${call.method}: ${thrown.error}: ${why}`);
      return { ok: false, error: thrown.error, needed };
    }
  }

  private async read(incoming: IncomingMessage): Promise<Call> {
    const [, route, name = ''] = (incoming.url ?? '').split('/');
    const bytes = await buffer(incoming);
    if (route === 'upload') return this.upload(name, bytes, incoming.headers['content-type'] ?? '');
    if (route === 'respond') return this.respond(name, bytes, incoming.headers.authorization);

    const fields: Fields = Object.fromEntries(new URLSearchParams(bytes.toString()));
    const method = route === 'api' ? METHODS[name] : undefined;
    const run = () => {
      const opensSocket = name === 'apps.connections.open';
      checkToken(incoming.headers.authorization, opensSocket ? APP_TOKEN : BOT_TOKEN);
      if (opensSocket) return { url: this.sockets.newUrl(`ws://${incoming.headers.host}`) };
      if (!method) throw violation('unknown_method', 'the fake has no such method');
      if (method.scope) this.workspace.need(method.scope);
      return method.run(fields, this.workspace, `http://${incoming.headers.host}`);
    };
    const chat = fields.channel ?? fields.channel_id;
    return { kind: method?.kind ?? 'other', method: name, chat, body: fields, run };
  }

  private async upload(id: string, body: Buffer, type: string): Promise<Call> {
    let bytes = body;
    if (type.startsWith('multipart/')) {
      const form = await new Response(new Uint8Array(body), { headers: { 'content-type': type } }).formData();
      const part = [...form.values()].find((each) => typeof each !== 'string');
      bytes = Buffer.from((await part?.arrayBuffer()) ?? new ArrayBuffer(0));
    }
    const run = () => {
      const file = this.workspace.files.get(id);
      if (file?.length !== bytes.length) throw violation('invalid_upload', 'not the length that was stated');
      file.bytes = bytes;
      return {};
    };
    return { kind: 'other', method: 'upload_url', body: { id }, run };
  }

  private respond(id: string, bytes: Buffer, authorization?: string): Call {
    const ticket = this.workspace.responseUrls.get(id);
    const body = JSON.parse(bytes.toString()) as Record<string, unknown>;
    const run = () => {
      if (authorization) throw violation('invalid_token', 'a response URL needs no token');
      if (!ticket || performance.now() - ticket.issuedAtMs > RESPONSE_URL.lifeMs)
        throw new Refusal('expired_url');
      if (++ticket.uses > RESPONSE_URL.uses) throw violation('used_url', 'a response URL has five uses');
      const fields = Object.entries(body).map(([key, value]): [string, string] => [
        key,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]);
      const content = contentOf(Object.fromEntries(fields), 40_000);
      const onlyFor = body.response_type === 'in_channel' ? undefined : ticket.user;
      // Unless it is told not to, Slack replaces the message whose button it was.
      if (ticket.message && body.replace_original !== false) Object.assign(ticket.message, content);
      else this.workspace.post({ ...content, chat: ticket.chat, onlyFor });
      return {};
    };
    return { kind: 'other', method: 'response_url', chat: ticket?.chat, body, run };
  }
}

function checkToken(authorization: string | undefined, wanted: string): void {
  const token = authorization?.replace(/^Bearer /, '');
  if (!token) throw new Refusal('not_authed');
  if (token === wanted) return;
  throw new Refusal([BOT_TOKEN, APP_TOKEN].includes(token) ? 'not_allowed_token_type' : 'invalid_auth');
}

import { isJsonObject, type Json, writeJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { createParser } from 'eventsource-parser';
import { Agent, type Dispatcher, request } from 'undici';
import { LEAVING_MS } from '../connection';
import { errorReply, isResponse, lostReply, MAX_MESSAGE_BYTES, requestIdOf, tryReading } from '../messages';
import { type Answer, type Exchange, type Headers, type Link, type Part, whole } from './link';
import { VERSION_HEADER } from './mirrored';
import type { Remote } from './remote-address';
import { textWithin } from './text-within';

const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|SIGNATURE/;
/** A tool may be silent for as long as its client will wait. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

type Body = Dispatcher.ResponseData['body'];

/** Adds the server's credentials and keeps its session id. Neither reaches the client, and no redirect is followed. */
export class RemoteLink implements Link {
  private session: Headers | undefined;
  private readonly where: string;

  constructor(
    private readonly remote: Remote,
    private readonly isSession: boolean,
    private readonly warn: (text: string) => void,
  ) {
    this.where = `The MCP server at ${remote.url.origin}`;
  }

  async exchange({ body, headers, signal }: Exchange): Promise<Answer> {
    const id = requestIdOf(body?.message);
    const fail = (status: number, what: string, mayHaveRun: boolean) => {
      const why = `${this.where} ${what}.`;
      if (body && !signal.aborted) this.warn(why);
      const reply = mayHaveRun
        ? lostReply(id ?? null, why)
        : errorReply(id ?? null, ErrorCode.InternalError, why);
      return whole(status, reply);
    };
    try {
      const response = await this.send(body ? 'POST' : 'GET', headers, signal, body?.line);
      const { statusCode: status, headers: theirs } = response;
      const sessionId = theirs['mcp-session-id'];
      if (this.isSession && typeof sessionId === 'string') this.session ??= { 'mcp-session-id': sessionId };
      if (this.session && headers[VERSION_HEADER]) this.session[VERSION_HEADER] = headers[VERSION_HEADER];
      if (status === 200 && /^text\/event-stream/i.test(String(theirs['content-type'])))
        return { status, isStream: true, parts: this.events(response.body, id, signal) };

      const text = await textWithin(response.body, MAX_MESSAGE_BYTES);
      // Passed on, these would have the client sign in to the server, or think that its own token is wrong.
      if (status === 401 || status === 403)
        return fail(502, `refused the proxy (HTTP ${status}). Check the credentials in its --headers`, false);
      if (status >= 300 && status < 400)
        return fail(502, 'redirects. Give its final address as --url', false);
      // Some servers have no route for a stream. If the session has ended, the next POST finds out.
      if (!body && status === 404) return whole(405);
      const message = tryReading(text);
      if (isJsonObject(message) && message.jsonrpc === '2.0' && message.error && message.id == null)
        return whole(status, { ...message, id: id ?? null });
      if (Array.isArray(message) || (isResponse(message) && message.jsonrpc === '2.0'))
        return { status, isStream: false, parts: [{ data: text }] };
      if (status < 300 && id === undefined) return whole(202);
      const what = `answered HTTP ${status}, and not in MCP. Check that --url is its Streamable HTTP endpoint`;
      return fail(status < 300 ? 502 : status, what, status < 300 || status >= 500);
    } catch (error) {
      const code = String((error as NodeJS.ErrnoException).code ?? (error as Error).name);
      const isUnsent = NEVER_SENT.test(code);
      return fail(502, `${isUnsent ? 'cannot be reached' : 'did not answer'} (${code})`, !isUnsent);
    }
  }

  async close(): Promise<void> {
    if (!this.session) return;
    await this.send('DELETE', {}, AbortSignal.timeout(LEAVING_MS)).then(
      ({ body }) => body.dump(),
      () => undefined,
    );
  }

  private send(method: Dispatcher.HttpMethod, headers: Headers, signal: AbortSignal, body?: string) {
    const all = {
      'user-agent': 'holdpoint',
      ...this.session,
      ...headers,
      ...this.remote.headers,
      accept: 'application/json, text/event-stream',
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    return request(this.remote.url, { dispatcher, method, headers: all, body, signal });
  }

  private async *events(body: Body, id: Json | undefined, signal: AbortSignal): AsyncGenerator<Part> {
    const ready: Part[] = [];
    let [isAnswered, isResumable] = [id === undefined, false];
    const parser = createParser({
      maxBufferSize: MAX_MESSAGE_BYTES,
      onRetry: (retry) => ready.push({ data: '', retry }),
      onEvent: ({ event = 'message', id, data }) => {
        ready.push({ id, data: event === 'message' ? data : '' });
        isResumable ||= this.isSession && Boolean(id);
        isAnswered ||= isResponse(tryReading(data));
      },
    });
    const decoder = new TextDecoder();
    try {
      for await (const chunk of body as AsyncIterable<Buffer>) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        yield* ready.splice(0);
      }
    } catch {
      // A stream that breaks is one that ended early.
    }
    if (!isAnswered && !isResumable && !signal.aborted)
      yield { data: writeJson(lostReply(id ?? null, `${this.where} closed the stream before it answered.`)) };
  }
}

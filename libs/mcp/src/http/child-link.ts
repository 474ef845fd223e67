import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  writeJson,
} from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { LEAVING_MS } from '../connection';
import {
  at,
  cancelledIdOf,
  errorReply,
  isResponse,
  lostReply,
  metaKey,
  requestIdOf,
  revisionOf,
  tryReading,
} from '../messages';
import { oneLine } from '../screen';
import { type LineServer, startChild } from '../stdio/child';
import { type Answer, type Exchange, type Link, type Part, whole } from './link';

/** A client that reads no more must not fill the memory, or hold up the others. */
const MAX_UNREAD = 10_000;
const SUBSCRIPTION = ['_meta', metaKey('subscriptionId')];
const PROGRESS_TOKEN = ['params', '_meta', 'progressToken'];
const UNSUPPORTED_REVISION = -32022;
/** Without a session, some errors have a status of their own. */
const STATUSES: Record<number, number> = { [-32601]: 404, [-32021]: 400, [UNSUPPORTED_REVISION]: 400 };

interface Open {
  /** As the client wrote it. */
  request: Json;
  /** What the server knows it by. */
  id: Json;
  parts: PassThrough;
  begin(first: Json): void;
}

/**
 * A stdio server, as an HTTP client needs it: this sorts its one stream into one for each request. A session has a
 * process of its own. Clients without one share a process, so their ids are replaced on the way.
 */
export class ChildLink implements Link {
  private child: Promise<LineServer> | undefined;
  private readonly open = new Map<string, Open>();
  /** The session's own stream, which keeps what is said before the client opens it. */
  private own = new PassThrough({ objectMode: true });
  private isOwnTaken = false;
  private hasEnded = false;
  private lastId = 0;
  private revisions: Json | undefined;

  constructor(
    private readonly words: string[],
    private readonly isSession: boolean,
    private readonly warn: (text: string) => void,
  ) {}

  async exchange({ body, signal }: Exchange): Promise<Answer> {
    const id = requestIdOf(body?.message);
    const refuse = (status: number, why: string) =>
      whole(status, errorReply(id ?? null, ErrorCode.InvalidRequest, why));
    if (this.hasEnded) return refuse(404, 'The MCP server has exited. Start a new session.');
    if (!body)
      return this.isOwnTaken ? refuse(409, 'The session has its stream already.') : this.takeOwn(signal);
    if (Array.isArray(body.message)) return refuse(400, 'Send each message in a request of its own.');
    const child = await (this.child ??= this.start()).catch((error: Error) => error);
    if (child instanceof Error) return refuse(502, child.message);
    // On stdio a server may check only the first request's revision, and here many clients follow that one.
    const [requested, supported] = [revisionOf(body.message), this.revisions];
    if (requested && Array.isArray(supported) && !supported.includes(requested)) {
      const error = {
        code: UNSUPPORTED_REVISION,
        message: 'Unsupported protocol version',
        data: { supported, requested },
      };
      return whole(400, { jsonrpc: '2.0', id: id ?? null, error });
    }
    if (signal.aborted) return refuse(400, 'The request was cancelled.');
    if (id !== undefined && this.isSession && this.open.has(canonicalJson(id)))
      return refuse(400, 'A request with this id is still open.');
    if (id !== undefined) return this.ask(child, body, id, signal);

    // Without a session, a cancellation would name another client's request.
    const cancelled = cancelledIdOf(body.message);
    if (this.isSession || cancelled === undefined) child.send(body.line);
    if (this.isSession && cancelled !== undefined) this.drop(cancelled);
    return whole(202);
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    await this.child?.then((child) => child.stop()).catch(() => undefined);
  }

  private ask(child: LineServer, body: { message: Json; line: string }, theirs: Json, signal: AbortSignal) {
    const { message: request, line } = body;
    const id = this.isSession ? theirs : ++this.lastId;
    const parts = new PassThrough({ objectMode: true });
    child.send(
      this.isSession ? line : oneLine(writeJson(swap(swap(request, ['id'], id), PROGRESS_TOKEN, id))),
    );
    signal.addEventListener('abort', () => {
      const params = { requestId: id };
      if (this.drop(id) && !this.isSession)
        child.send(writeJson({ jsonrpc: '2.0', method: 'notifications/cancelled', params }));
    });
    return new Promise<Answer>((resolve) => {
      const begin = (first: Json) => {
        const status = STATUSES[at(first, 'error', 'code') as number] ?? 200;
        resolve({ status, isStream: !isResponse(first), parts });
      };
      this.open.set(canonicalJson(id), { request, id, parts, begin });
      if (this.isSession) begin(null);
    });
  }

  private takeOwn(signal: AbortSignal): Answer {
    const parts = this.own;
    this.isOwnTaken = true;
    signal.addEventListener('abort', () => {
      [this.own, this.isOwnTaken] = [new PassThrough({ objectMode: true }), false];
      parts.end();
    });
    return { status: 200, isStream: true, parts };
  }

  private async start(): Promise<LineServer> {
    const child = await startChild(this.words).catch((error: Error) => {
      this.child = undefined;
      this.warn(error.message);
      throw error;
    });
    void this.read(child);
    return child;
  }

  private async read(child: LineServer): Promise<void> {
    const reading = async () => {
      for await (const line of child.lines) this.sort(line.toString());
    };
    await Promise.race([
      reading().catch((error: Error) => this.warn(error.message)),
      child.exit.then(() => delay(LEAVING_MS)),
    ]);
    const wasAsked = this.hasEnded;
    this.child = undefined;
    this.hasEnded ||= this.isSession;
    for (const { id } of this.open.values()) this.sort(writeJson(lostReply(id, 'The MCP server exited.')));
    if (this.isSession) this.own.end();
    const status = await child.stop();
    if (!wasAsked) this.warn(`The MCP server exited with status ${status}.`);
  }

  private sort(line: string): void {
    const message = tryReading(line);
    if (!isJsonObject(message)) return;
    const open = this.requestOf(message);
    if (!open) return void (this.isSession && !isResponse(message) && push(this.own, { data: line }));
    if (at(open.request, 'method') === 'server/discover')
      this.revisions = at(message, 'result', 'supportedVersions') ?? this.revisions;
    open.begin(message);
    const isRead = push(open.parts, {
      data: this.isSession ? line : writeJson(restored(message, open.request)),
    });
    if (isResponse(message) || !isRead) this.drop(open.id);
  }

  /** On stdio, not every message says which request it belongs to. */
  private requestOf(message: JsonObject): Open | undefined {
    const named = isResponse(message) ? message.id : at(message, 'params', ...SUBSCRIPTION);
    if (named !== undefined) return this.open.get(canonicalJson(named));
    const [all, token] = [[...this.open.values()], at(message, 'params', 'progressToken')];
    if (!this.isSession) {
      const id = token ?? cancelledIdOf(message);
      if (id !== undefined) return this.open.get(canonicalJson(id));
      const logging = all.filter(({ request }) => at(request, 'params', '_meta', metaKey('logLevel')));
      return message.method === 'notifications/message' && logging.length === 1 ? logging[0] : undefined;
    }
    if (token !== undefined) return all.find(({ request }) => at(request, ...PROGRESS_TOKEN) === token);
    // These must arrive before the result of the request that caused them, and any open stream ensures that.
    const isCaused = 'id' in message || message.method === 'notifications/message';
    return isCaused || !this.isOwnTaken ? all.at(-1) : undefined;
  }

  private drop(id: Json): boolean {
    const open = this.open.get(canonicalJson(id));
    open?.begin(null);
    open?.parts.end();
    return this.open.delete(canonicalJson(id));
  }
}

function push(parts: PassThrough, part: Part): boolean {
  const hasRoom = parts.writable && parts.writableLength < MAX_UNREAD;
  if (hasRoom) parts.write(part);
  return hasRoom;
}

/** A copy with another value at this path, if there is one there. */
function swap(value: Json, [key, ...rest]: string[], other: Json | undefined): Json {
  if (key === undefined) return other ?? value;
  if (!isJsonObject(value) || !Object.hasOwn(value, key)) return value;
  return { ...value, [key]: swap(value[key]!, rest, other) };
}

function restored(message: JsonObject, request: Json): Json {
  const places = [['id'], ['params', 'requestId'], ['params', ...SUBSCRIPTION], ['result', ...SUBSCRIPTION]];
  const withIds = places.reduce<Json>((each, path) => swap(each, path, at(request, 'id')), message);
  return swap(withIds, ['params', 'progressToken'], at(request, ...PROGRESS_TOKEN));
}

import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { backOffMs } from '@holdpoint/contracts/back-off';
import { canonicalJson, isJsonObject, type Json, writeJson } from '@holdpoint/contracts/json';
import { LEAVING_MS } from '../connection';
import {
  at,
  cancelledIdOf,
  isResponse,
  lostReply,
  requestIdOf,
  revisionOf,
  textAt,
  tryReading,
} from '../messages';
import { oneLine } from '../screen';
import type { LineServer } from '../stdio/child';
import { type Answer, type Exchange, type Headers, type Link, responseIn } from './link';
import { HEADER_MISMATCH, headersOf, MirroredArguments, standardValues, VERSION_HEADER } from './mirrored';
import { RemoteLink } from './remote';
import type { Remote } from './remote-address';

const RECONNECT = { firstMs: 500, longestMs: 30_000 };
const RESUME_TRIES = 5;
const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };

type Body = NonNullable<Exchange['body']>;

/** What the revisions before 2026-07-28 keep between requests. */
interface Session {
  link: Link;
  initialize: Body;
  headers: Headers;
  renewal?: Promise<Session | undefined>;
}

/** Where a stream has got to. */
interface Place {
  lastId?: string;
  retryMs?: number;
  response?: Json;
}

/** A remote server, as a stdio client needs it: this does the HTTP that the client knows nothing of. */
export class RemoteLines implements LineServer {
  readonly lines = new PassThrough({ objectMode: true });
  readonly exit = new Promise<number>((resolve) => this.lines.once('finish', () => resolve(0)));
  private readonly stateless: Link;
  private readonly mirrored: MirroredArguments;
  private readonly open = new Map<string, AbortController>();
  private readonly working = new Set<Promise<unknown>>();
  private readonly stopping = new AbortController();
  private session: Session | undefined;
  /** Separate requests may overtake each other, but none may overtake the handshake. */
  private handshake: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly remote: Remote,
    private readonly warn: (text: string) => void,
  ) {
    this.stateless = new RemoteLink(remote, false, warn);
    this.mirrored = new MirroredArguments(this.stateless);
  }

  send(line: string): void {
    const message = tryReading(line)!;
    const [method, key, abort] = [at(message, 'method'), requestIdOf(message), new AbortController()];
    if (key !== undefined) this.open.set(canonicalJson(key), abort);
    const cancelled = cancelledIdOf(message);
    if (cancelled !== undefined) this.open.get(canonicalJson(cancelled))?.abort();
    const work = this.handshake
      .then(() => this.post({ message, line }, abort.signal))
      .finally(() => {
        this.working.delete(work);
        if (key !== undefined) this.open.delete(canonicalJson(key));
      });
    this.working.add(work);
    if (method === 'initialize' || method === INITIALIZED.method) this.handshake = work;
  }

  async stop(): Promise<number> {
    await Promise.race([Promise.all(this.working), delay(LEAVING_MS / 2)]);
    for (const each of [this.stopping, ...this.open.values()]) each.abort();
    await this.session?.link.close();
    this.lines.end();
    return 0;
  }

  private async post(body: Body, signal: AbortSignal): Promise<void> {
    const { message } = body;
    const method = at(message, 'method');
    if (method === 'initialize') this.session = this.newSession(body);
    let { session } = this;
    if (!session || revisionOf(message)) return this.postAlone(body, signal);

    let answer = await session.link.exchange({ body, headers: session.headers, signal });
    // The server has forgotten the session, and so did not act. A stdio client has no way to begin another.
    if (answer.status === 404 && method !== 'initialize') {
      const renewed = await (session.renewal ??= this.renew(session));
      if (renewed)
        answer = await (session = renewed).link.exchange({ body, headers: session.headers, signal });
    }
    const place: Place = {};
    await this.pass(answer, place, signal);
    const id = requestIdOf(message);
    if (id !== undefined && !place.response) await this.follow(session, place, signal, id);
    if (method === 'initialize') session.headers = versionIn(place.response);
    if (method === INITIALIZED.method) void this.follow(session, {}, this.stopping.signal);
  }

  private async postAlone(body: Body, signal: AbortSignal): Promise<void> {
    const { message } = body;
    // Closing the request's stream has said it.
    if (cancelledIdOf(message) !== undefined) return;
    const isCall = isJsonObject(message) && message.method === 'tools/call' && revisionOf(message);
    const headers = headersOf({
      ...standardValues(message),
      ...(isCall && (await this.mirrored.of(message))),
    });
    const place: Place = {};
    await this.pass(await this.stateless.exchange({ body, headers, signal }), place, signal);
    if (at(place.response, 'error', 'code') === HEADER_MISMATCH) this.mirrored.forget();
  }

  private newSession(initialize: Body): Session {
    return { link: new RemoteLink(this.remote, true, this.warn), initialize, headers: {} };
  }

  private async renew(old: Session): Promise<Session | undefined> {
    const [session, { signal }] = [this.newSession(old.initialize), this.stopping];
    const post = (body: Body) => session.link.exchange({ body, headers: session.headers, signal });
    const response = await responseIn(await post(session.initialize));
    if (!response?.result) return (old.renewal = undefined);
    session.headers = versionIn(response);
    await post({ message: INITIALIZED, line: writeJson(INITIALIZED) });
    void this.follow((this.session = session), {}, signal);
    return session;
  }

  /** Keeps the session's own stream open or, with the id of a request, resumes its stream until it is answered. */
  private async follow(session: Session, place: Place, signal: AbortSignal, id?: Json): Promise<void> {
    const mayTry = (tries: number) =>
      !signal.aborted && (id === undefined || (!place.response && place.lastId && tries < RESUME_TRIES));
    for (let tries = 0, isFirst = id === undefined; mayTry(tries); isFirst = false) {
      const waitMs = Math.max(place.retryMs ?? 0, backOffMs(tries, RECONNECT));
      if (!isFirst) await delay(waitMs, undefined, { signal }).catch(() => undefined);
      const headers = { ...session.headers, ...(place.lastId && { 'last-event-id': place.lastId }) };
      const answer = await session.link.exchange({ headers, signal });
      if (answer.isStream) await this.pass(answer, place, signal);
      else if (answer.status < 500) break;
      tries = answer.isStream ? 0 : tries + 1;
    }
    if (id !== undefined && !place.response && !signal.aborted)
      await this.write(writeJson(lostReply(id, "The MCP server's stream broke, and could not be resumed.")));
  }

  private async pass({ parts }: Answer, place: Place, signal: AbortSignal): Promise<void> {
    for await (const { data, id, retry } of parts) {
      place.lastId = id ?? place.lastId;
      place.retryMs = retry ?? place.retryMs;
      const message = tryReading(data);
      // Nobody waits for the answer to a notification, or to a request that was cancelled.
      if (isResponse(message) && (message.id === null || signal.aborted)) continue;
      if (isResponse(message)) place.response = message;
      if (data.trim()) await this.write(oneLine(data));
    }
  }

  private write(line: string): Promise<void> {
    if (this.stopping.signal.aborted) return Promise.resolve();
    return new Promise((resolve) => this.lines.write(line, () => resolve()));
  }
}

const versionIn = (response: Json | undefined): Headers =>
  headersOf({ [VERSION_HEADER]: textAt(response, 'result', 'protocolVersion') });

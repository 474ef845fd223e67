import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { canonicalJson, type Json, writeJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Connection } from '../connection';
import { cancelledIdsIn, errorReply } from '../messages';
import type { ToolCall } from '../screen';
import type { Exchange, Headers, Link } from './link';
import { HEADER_MISMATCH, MirroredArguments, mismatchIn } from './mirrored';
import { Refusal } from './refusal';
import type { Reply } from './reply';

const REMEMBERED_CANCELLATIONS = 100;

/** An HTTP client: one session, or all that one token sends without a session. */
export class Peer {
  /** When its last request ended. Infinite while one is open. */
  idleSinceMs = performance.now();
  /** The server has ended the session. */
  onEnded?: () => void;
  private readonly requests = new Set<AbortController>();
  /** A cancellation travels apart from its call, and may overtake it. */
  private cancelled: string[] = [];
  private readonly mirrored: MirroredArguments;
  private busy = 0;

  constructor(
    private readonly connection: Connection,
    private readonly link: Link,
    private readonly server: string,
    readonly sessionId: string | undefined,
  ) {
    this.mirrored = new MirroredArguments(link);
  }

  /** For all but a tool call. Gives the status of the server's answer. */
  pass(body: Exchange['body'], headers: Headers, reply: Reply): Promise<number> {
    for (const id of cancelledIdsIn(body?.message)) if (this.sessionId) this.cancel(id);
    return this.whileBusy(() => this.exchange(body, headers, reply));
  }

  call(call: ToolCall, headers: Headers, reply: Reply): Promise<void> {
    const [gone, scope] = [new AbortController(), this.sessionId ? '' : randomUUID()];
    let forwarded: Promise<unknown> | undefined;
    // In a session, a call that is running has not been cancelled by a lost connection.
    void reply.closed.then(() => (forwarded && this.sessionId) || gone.abort());
    gone.signal.addEventListener('abort', () => {
      const why = forwarded ? 'The call was cancelled.' : 'The call was cancelled, and not run.';
      reply.end(200, writeJson(errorReply(call.id, ErrorCode.ConnectionClosed, why)));
    });
    return this.whileBusy(async () => {
      if (!this.sessionId) await this.checkArguments(call, headers);
      if (this.cancelled.includes(canonicalJson(call.id))) gone.abort();
      this.connection.gate(call, {
        server: this.server,
        gone,
        scope,
        notify: (data) => void reply.event({ data }),
        answer: (data) => reply.end(200, data),
        forward: () => void (forwarded = this.exchange(call, headers, reply, scope, gone.signal)),
      });
      await reply.closed;
      await forwarded;
    });
  }

  close(): Promise<void> {
    return this.connection.close(async () => {
      await this.link.close();
      // A turn of the loop, for the answers that came as the server left.
      await delay(0);
      for (const request of this.requests) request.abort();
    });
  }

  private async checkArguments({ message }: ToolCall, headers: Headers): Promise<void> {
    const mismatch = async () => mismatchIn(headers, await this.mirrored.of(message));
    if (!(await mismatch())) return;
    this.mirrored.forget();
    const name = await mismatch();
    if (name) throw mismatched(name);
  }

  private cancel(id: Json): void {
    this.cancelled = [...this.cancelled.slice(1 - REMEMBERED_CANCELLATIONS), canonicalJson(id)];
    this.connection.cancel(id);
  }

  private async exchange(
    body: Exchange['body'],
    headers: Headers,
    reply: Reply,
    scope = randomUUID() as string,
    gone?: AbortSignal,
  ): Promise<number> {
    const request = new AbortController();
    this.requests.add(request);
    gone?.addEventListener('abort', () => request.abort());
    // A session's request is followed to its outcome, unless the client can come back for that itself.
    void reply.closed.then(() => (this.sessionId && body && !reply.isResumable) || request.abort());
    const { status, isStream, parts } = await this.link.exchange({ body, headers, signal: request.signal });
    if (isStream) reply.beginStream();
    for await (const part of parts) {
      const data = this.connection.fromServer(part.data, this.sessionId ? '' : scope);
      if (isStream) await reply.event({ ...part, data });
      else reply.end(status, data);
    }
    reply.end(status);
    this.requests.delete(request);
    if (this.sessionId && status === 404) this.onEnded?.();
    return status;
  }

  private async whileBusy<T>(work: () => Promise<T>): Promise<T> {
    this.busy++;
    this.idleSinceMs = Infinity;
    try {
      return await work();
    } finally {
      if (--this.busy === 0) this.idleSinceMs = performance.now();
    }
  }
}

export const mismatched = (header: string) =>
  new Refusal(400, `The header ${header} must say what the body does.`, HEADER_MISMATCH);

// The fake's websocket side.
import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { eventually } from '../eventually';
import type { Calls } from './calls';

const MAX_CONNECTIONS = 10;
const ACKNOWLEDGE_WITHIN_MS = 3000;
const EVENT_RETRIES = 3;
const PING_EVERY_MS = 5000;
/** From a `disconnect` frame to the end of its connection. */
const GRACE_MS = 10_000;

export type DisconnectReason = 'warning' | 'refresh_requested' | 'link_disabled' | 'too_many_websockets';

export interface Envelope {
  type: 'events_api' | 'interactive' | 'slash_commands';
  payload: object;
  chat?: string;
}

export class SocketMode {
  /** Each envelope that was not acknowledged in time. A person would have seen an error. */
  readonly unacknowledged: Envelope[] = [];
  private readonly server: WebSocketServer;
  private readonly tickets = new Set<string>();
  private readonly awaited = new Map<string, { chat?: string; timer: NodeJS.Timeout }>();
  private readonly pinger = setInterval(() => this.open.forEach((each) => each.ping()), PING_EVERY_MS);
  private turn = 0;

  constructor(
    http: Server,
    private readonly calls: Calls,
  ) {
    this.server = new WebSocketServer({
      server: http,
      verifyClient: ({ req }: { req: { url?: string } }) => this.tickets.delete(req.url ?? ''),
    });
    this.server.on('connection', (socket) => {
      socket.on('error', () => socket.terminate());
      socket.on('message', (data: Buffer) => this.acknowledge(data.toString()));
      if (this.open.length > MAX_CONNECTIONS) return this.disconnect('too_many_websockets', [socket]);
      socket.send(JSON.stringify({ type: 'hello', num_connections: this.open.length }));
    });
  }

  get open(): WebSocket[] {
    return [...this.server.clients].filter((socket) => socket.readyState === socket.OPEN);
  }

  /** Good for one connection. */
  newUrl(origin: string): string {
    const path = `/link/?ticket=${randomUUID()}`;
    this.tickets.add(path);
    return `${origin}${path}`;
  }

  async connected(): Promise<void> {
    await eventually(() => {
      if (this.open.length === 0) throw new Error('No notifier is connected to the fake Slack.');
    });
  }

  /** To any one connection. Only an event is sent again if nobody acknowledges it. */
  send(envelope: Envelope, attempt = 0): void {
    const { type, payload, chat } = envelope;
    const id = randomUUID();
    const timer = setTimeout(() => {
      this.unacknowledged.push(envelope);
      if (type === 'events_api' && attempt < EVENT_RETRIES) this.send(envelope, attempt + 1);
    }, ACKNOWLEDGE_WITHIN_MS);
    this.awaited.set(id, { chat, timer });
    const frame = {
      envelope_id: id,
      type,
      payload,
      accepts_response_payload: type !== 'events_api',
      ...(type === 'events_api' && { retry_attempt: attempt, retry_reason: attempt ? 'timeout' : '' }),
    };
    this.open[this.turn++ % this.open.length]?.send(JSON.stringify(frame));
  }

  disconnect(reason: DisconnectReason, sockets = this.open): void {
    for (const socket of sockets) {
      socket.send(JSON.stringify({ type: 'disconnect', reason }));
      setTimeout(() => socket.terminate(), GRACE_MS).unref();
    }
  }

  drop(): void {
    for (const socket of this.server.clients) socket.terminate();
  }

  stop(): void {
    clearInterval(this.pinger);
    for (const { timer } of this.awaited.values()) clearTimeout(timer);
    this.drop();
    this.server.close();
  }

  private acknowledge(frame: string): void {
    const id = /"envelope_id":"([^"]+)"/.exec(frame)?.[1] ?? '';
    const awaited = this.awaited.get(id);
    if (!awaited) return void this.calls.violations.push('an envelope was acknowledged twice, or never sent');
    const request = {
      kind: 'acknowledge' as const,
      method: 'envelope',
      chat: awaited.chat,
      body: frame,
      atMs: performance.now(),
    };
    this.calls.requests.push(request);
    // An acknowledgement has no answer, so the only way for it to fail is to be lost.
    const fault = this.calls.faults.take(request);
    if (fault && fault.type !== 'hold') return;
    clearTimeout(awaited.timer);
    this.awaited.delete(id);
  }
}

import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, invalidSession: 9, hello: 10, beatHeard: 11 };
export const INTENT = {
  members: 2,
  presences: 256,
  serverMessages: 512,
  directMessages: 4096,
  content: 32768,
};

interface Session {
  intents: number;
  /** Everything dispatched to it. An event's sequence number is its place, from 1. */
  events: string[];
  socket?: WebSocket;
  isStalled?: boolean;
}

interface Frame {
  op: number;
  d: { token?: string; intents?: number; session_id?: string; seq?: number } | null;
}

export interface GatewayHost {
  token: string;
  violations: string[];
  /** The rest of the READY event. */
  ready(): object;
}

/** The websocket over which Discord tells a bot what people do. Every session gets every event. */
export class Gateway {
  /** Asking for one of these closes the socket with 4014. */
  disallowedIntents = INTENT.members | INTENT.presences | INTENT.content;
  /** Of the day's 1,000. */
  identifiesLeft = 1000;
  private readonly sessions = new Map<string, Session>();
  private readonly sockets: WebSocketServer;

  constructor(
    server: Server,
    private readonly host: GatewayHost,
  ) {
    this.sockets = new WebSocketServer({ server, maxPayload: 4096 });
    this.sockets.on('connection', (socket, { url = '' }) => {
      socket.on('error', () => socket.terminate());
      socket.on('message', (data: Buffer) => this.hear(socket, data.toString()));
      socket.on('close', (code) => this.leave(socket, code));
      if (!/[?&]v=10(&|$)/.test(url)) return this.expel(socket, 4012, 'the API version is not 10');
      socket.send(JSON.stringify({ op: OP.hello, d: { heartbeat_interval: 41_250 } }));
    });
  }

  get receivers(): number {
    return [...this.sessions.values()].filter(({ socket }) => socket).length;
  }

  /** `dataFor` gives what a session with those intents is told, if anything. */
  dispatch(type: string, dataFor: (intents: number) => object | undefined): void {
    for (const session of this.sessions.values()) {
      const data = dataFor(session.intents);
      if (data) this.tell(session, type, data);
    }
  }

  /** Events are lost on the way from now on, as on a connection that has died unnoticed. A resume replays them. */
  stall(): void {
    for (const session of this.sessions.values()) session.isStalled = true;
  }

  /** Closes every socket with that code, or with none destroys it. */
  drop(code?: number): void {
    for (const socket of this.sockets.clients) {
      this.leave(socket, code);
      if (code) socket.close(code);
      else socket.terminate();
    }
  }

  /** Drops every socket, and refuses to resume. */
  forgetSessions(): void {
    this.drop();
    this.sessions.clear();
  }

  private hear(socket: WebSocket, text: string): void {
    let frame: Frame;
    try {
      frame = JSON.parse(text) as Frame;
    } catch {
      return this.expel(socket, 4002, 'a frame is not JSON');
    }
    const { op, d: data } = frame;
    if (op === OP.heartbeat) return socket.send(JSON.stringify({ op: OP.beatHeard }));
    if (op !== OP.identify && op !== OP.resume) return this.expel(socket, 4001, `unexpected opcode ${op}`);
    if ([...this.sessions.values()].some((session) => session.socket === socket))
      return this.expel(socket, 4005, 'identified twice');
    if (data?.token !== this.host.token) return socket.close(4004);
    return op === OP.identify ? this.identify(socket, data.intents) : this.resume(socket, data);
  }

  private identify(socket: WebSocket, intents?: number): void {
    if (this.identifiesLeft-- <= 0)
      return this.expel(socket, 4004, 'too many identifies: the token is reset');
    if (intents === undefined || !Number.isInteger(intents)) return this.expel(socket, 4013, 'no intents');
    if (intents & this.disallowedIntents) return socket.close(4014);
    const id = randomUUID();
    const session = { intents, events: [], socket };
    this.sessions.set(id, session);
    this.tell(session, 'READY', { v: 10, session_id: id, guilds: [], ...this.host.ready() });
  }

  private resume(socket: WebSocket, { session_id: id = '', seq = 0 }: NonNullable<Frame['d']>): void {
    const session = this.sessions.get(id);
    if (!session) return socket.send(JSON.stringify({ op: OP.invalidSession, d: false }));
    if (seq > session.events.length) return this.expel(socket, 4007, 'resumed from an event not yet sent');
    Object.assign(session, { socket, isStalled: false });
    for (const event of session.events.slice(seq)) socket.send(event);
    this.tell(session, 'RESUMED', {});
  }

  private tell(session: Session, type: string, data: object): void {
    const event = JSON.stringify({ op: OP.dispatch, t: type, s: session.events.length + 1, d: data });
    session.events.push(event);
    if (!session.isStalled) session.socket?.send(event);
  }

  /** A normal close ends the session. After any other it can be resumed. */
  private leave(socket: WebSocket, code?: number): void {
    for (const [id, session] of this.sessions) {
      if (session.socket !== socket) continue;
      session.socket = undefined;
      if (code === 1000 || code === 1001) this.sessions.delete(id);
    }
  }

  private expel(socket: WebSocket, code: number, violation: string): void {
    this.host.violations.push(`gateway: ${violation}`);
    socket.close(code);
  }
}

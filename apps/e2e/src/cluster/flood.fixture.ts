// Plain sockets, so that thousands of requests cost the test little and go out exactly as written.
import { connect, type Socket } from 'node:net';

export interface Sent {
  socket: Socket;
  /** Undefined until the head of an answer has come. */
  status?: number;
  retryAfter?: string;
  /** Resolves to the status, or to 0 if the connection ended with none. */
  answered: Promise<number>;
}

export interface Head {
  at: string;
  token?: string;
  /** Content-Length. */
  length?: number | 'chunked';
}

// The kernel drops connections beyond the listener's backlog, and their retries take seconds.
const CONNECTING_AT_ONCE = 250;

export class Flood {
  private readonly sockets: Socket[] = [];
  private isHolding = false;

  constructor(private readonly port: number) {}

  send({ at, token, length }: Head, body: Buffer | string = ''): Sent {
    const socket = connect(this.port, '127.0.0.1').on('error', () => undefined);
    this.sockets.push(socket);
    if (this.isHolding) socket.cork();
    const size =
      length === 'chunked' ? 'transfer-encoding: chunked' : `content-length: ${length ?? body.length}`;
    socket.write(`${at} HTTP/1.1\r\nhost: test\r\nauthorization: Bearer ${token}\r\n${size}\r\n\r\n`);
    socket.write(body);
    const answered = new Promise<number>((resolve) => {
      socket.once('close', () => resolve(0));
      socket.once('data', (bytes) => {
        const head = bytes.toString('latin1', 0, 1000);
        sent.retryAfter = /^retry-after: (\d+)/im.exec(head)?.[1];
        resolve((sent.status = Number(head.split(' ')[1])));
      });
    });
    const sent: Sent = { socket, answered };
    return sent;
  }

  /** Connects them all first, so that they arrive together, unless told otherwise. */
  async many(count: number, make: (index: number) => Sent, { together = true } = {}): Promise<Sent[]> {
    const all: Sent[] = [];
    while (all.length < count) {
      const length = Math.min(CONNECTING_AT_ONCE, count - all.length);
      this.isHolding = together;
      all.push(...Array.from({ length }, (_, index) => make(all.length + index)));
      this.isHolding = false;
      await this.caughtUp();
    }
    for (const { socket } of all) socket.uncork();
    await this.caughtUp();
    return all;
  }

  /** A new connection is answered only after the server has turned to those before it. */
  private async caughtUp(): Promise<void> {
    const probe = this.send({ at: 'GET /healthz' });
    await probe.answered;
    probe.socket.destroy();
  }

  hangUp(): void {
    for (const socket of this.sockets.splice(0)) socket.destroy();
  }
}

/** How many have each status. Those with no answer yet are `open`. */
export function tally(all: Sent[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { status = 'open' } of all) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export const settled = (all: Sent[]) =>
  Promise.all(all.map(({ answered }) => answered)).then(() => tally(all));

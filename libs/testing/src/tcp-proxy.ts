import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

const LOOPBACK = '127.0.0.1';

export interface TcpProxy {
  port: number;
  /** Drops every connection, and each new one, until `heal`. */
  cut(): void;
  /** Keeps connections open but holds their bytes back until `heal`, like a network that has gone quiet. */
  stall(): void;
  heal(): void;
  close(): Promise<void>;
}

/** A faulty network in front of a loopback port. A function is asked for the port at each connection. */
export async function tcpProxy(targetPort: number | (() => number)): Promise<TcpProxy> {
  const sockets = new Set<Socket>();
  let state: 'healthy' | 'cut' | 'stalled' = 'healthy';

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    from.on('data', (bytes) => to.write(bytes));
    from.on('end', () => to.end());
    from.on('error', () => to.destroy());
    from.on('close', () => sockets.delete(from));
    if (state === 'stalled') from.pause();
  }

  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (client) => {
    if (state === 'cut') return void client.destroy();
    const port = typeof targetPort === 'number' ? targetPort : targetPort();
    const target = connect({ ...options, host: LOOPBACK, port });
    forward(client, target);
    forward(target, client);
  });
  await once(server.listen(0, LOOPBACK), 'listening');

  function become(next: typeof state, change: (socket: Socket) => void) {
    state = next;
    sockets.forEach(change);
  }
  const cut = () => become('cut', (socket) => socket.destroy());

  return {
    port: (server.address() as AddressInfo).port,
    cut,
    stall: () => become('stalled', (socket) => socket.pause()),
    heal: () => become('healthy', (socket) => socket.resume()),
    close() {
      cut();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

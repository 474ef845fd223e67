import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

/** The least that a load balancer does: replicas take turns, nothing is retried, and a dead one gives 502. */
export async function balancer(replicas: { url: string; isRunning: boolean }[]) {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const running = replicas.filter(({ isRunning }) => isRunning);
    const { url } = running[turn++ % running.length] ?? replicas[0]!;
    const { method, headers } = incoming;
    const forwarded = request(url + incoming.url, { method, headers, agent: false }, (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode!, answer.headers), () => undefined),
    );
    forwarded.on('error', () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end()));
    outgoing.on('close', () => {
      // A replica may answer before it has read the body. Left unread, the rest would block the client's next request.
      incoming.unpipe(forwarded).resume();
      forwarded.destroy();
    });
    incoming.pipe(forwarded);
  });
  // The client is told the replica's own limit, and would reuse a connection just as a shorter one closed it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually } from '@holdpoint/testing';

export const ALLOW_LOOPBACK = { HOLDPOINT_WEBHOOK_ALLOW_CIDRS: '127.0.0.1' };

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

type Respond = (request: Received) => number | Promise<number | [status: number, body: string]>;

/** A loopback server that keeps what it is sent. */
export class Receiver {
  private static readonly servers: Server[] = [];
  readonly requests: Received[] = [];
  url = '';

  private constructor(public respond: Respond) {}

  static async start(respond: Respond = () => 204): Promise<Receiver> {
    const receiver = new Receiver(respond);
    const server = createServer(async (request, response) => {
      const { method = '', url: path = '', headers } = request;
      const received = { method, path, headers, body: await text(request).catch(() => '') };
      receiver.requests.push(received);
      const answer = await receiver.respond(received);
      const [status, body] = Array.isArray(answer) ? answer : [answer];
      response.writeHead(status).end(body);
    });
    Receiver.servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return receiver;
  }

  static stopAll(): void {
    for (const server of Receiver.servers.splice(0)) server.close().closeAllConnections();
  }

  get events(): { id: string; type: string; subject: string }[] {
    return this.requests.map(({ body }) => JSON.parse(body) as never);
  }

  has(count: number): Promise<void> {
    return eventually(() => {
      if (this.requests.length < count) throw new Error(`Only ${this.requests.length} of ${count} came.`);
    });
  }
}

import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { withinMs } from '@holdpoint/bus';
import { ProblemError } from '@holdpoint/contracts';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyHttpOptions, FastifyInstance } from 'fastify';
import { traceRequest } from './http-tracing';
import type { Readiness } from './readiness';

export interface ListenAddress {
  host: string;
  /** 0 takes any free port. */
  port: number;
}

const CLOSE_IDLE_EVERY_MS = 20;

/** A service's Fastify server: its health routes, its part in tracing, and how it stops. */
export class HttpServer {
  readonly adapter: FastifyAdapter;
  private readonly fastify: FastifyInstance;
  private readonly sockets = new Set<Socket>();
  private isStopping = false;

  constructor(options: FastifyHttpOptions<Server> | undefined, readiness: Readiness) {
    // Fastify's own 503 is not a problem document, and a request that has arrived can still be served.
    this.adapter = new FastifyAdapter({
      ...options,
      return503OnClosing: false,
      forceCloseConnections: false,
      skipMiddie: true,
    });
    this.fastify = this.adapter.getInstance<FastifyInstance>();
    this.fastify.server.on('connection', (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    this.fastify.addHook('onRequest', traceRequest);
    this.serveHealth(readiness);
  }

  /** Resolves to the server's URL. */
  async listen({ host, port }: ListenAddress): Promise<string> {
    await this.fastify.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
      throw cannotListen({ host, port }, error);
    });
    return `http://${host.includes(':') ? `[${host}]` : host}:${this.fastify.addresses()[0]?.port}`;
  }

  reportStopping(): void {
    this.isStopping = true;
  }

  /** Lets the requests under way finish, and cuts those that outlast `graceMs`. Resolves to whether all finished. */
  async close(graceMs: number): Promise<boolean> {
    // Node closes only the connections that are idle at this moment, and would keep the others alive afterwards.
    const sweeping = setInterval(() => {
      this.fastify.server.closeIdleConnections();
      for (const socket of this.sockets) if (socket.bytesRead === 0) socket.destroy();
    }, CLOSE_IDLE_EVERY_MS);
    try {
      return await withinMs(graceMs, this.fastify.close());
    } finally {
      clearInterval(sweeping);
      this.sockets.forEach((socket) => socket.destroy());
    }
  }

  private serveHealth(readiness: Readiness): void {
    this.fastify.get('/healthz', () => ({ status: 'alive' }));
    this.fastify.get('/readyz', async (_request, reply) => {
      const failing = this.isStopping ? [] : await readiness.failing();
      if (!this.isStopping && failing.length === 0) return { status: 'ready' };
      const detail = this.isStopping
        ? 'This service is stopping. Use another replica, or wait for it to start again.'
        : `Not ready: ${failing.join(', ')}. The service's log has the cause.`;
      const { problem } = new ProblemError('unavailable', detail);
      return reply.code(503).header('retry-after', '1').type('application/problem+json').send(problem);
    });
  }
}

function cannotListen({ host, port }: ListenAddress, cause: NodeJS.ErrnoException): Error {
  const noSuchAddress = 'this machine has no such address. Choose another host, such as 127.0.0.1';
  const why = {
    EADDRINUSE: 'it is already in use. Stop the program that has it, or choose another port',
    EACCES: 'this user may not open it. Choose a port above 1023',
    EADDRNOTAVAIL: noSuchAddress,
    ENOTFOUND: noSuchAddress,
  }[cause.code ?? ''];
  return why ? new Error(`Cannot listen on port ${port} of ${host}: ${why}.`, { cause }) : cause;
}

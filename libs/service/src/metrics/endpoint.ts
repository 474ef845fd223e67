import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { z } from 'zod';
import { wholeNumber } from '../settings';
import { Metrics } from './metrics';
import { measureProcess } from './process';
import { Scraper } from './scraper';

export const MetricsSettings = z.object({
  HOLDPOINT_METRICS_PORT: wholeNumber(1, 65_535, 'a port')
    .optional()
    .describe('The port that serves /metrics to Prometheus, which is off when this is not set.'),
  HOLDPOINT_METRICS_HOST: z
    .string()
    .default('127.0.0.1')
    .describe('The address on which /metrics listens, with no authentication.'),
});

/** The services of one process share the endpoint on a port. It closes when the last of them leaves. */
const endpoints = new Map<number, Endpoint>();

export interface OpenMetrics {
  metrics: Metrics;
  close(): Promise<void>;
}

export async function openMetrics(
  service: string,
  { HOLDPOINT_METRICS_PORT: port, HOLDPOINT_METRICS_HOST: host }: z.infer<typeof MetricsSettings>,
): Promise<OpenMetrics> {
  if (port === undefined)
    return { metrics: new Metrics(new Scraper(), service, false), close: () => Promise.resolve() };

  const endpoint = endpoints.get(port) ?? new Endpoint(host, port);
  endpoints.set(port, endpoint);
  const metrics = new Metrics(endpoint.scraper, service, true);
  endpoint.users.add(metrics);
  const close = async () => {
    endpoint.scraper.remove(metrics);
    if (!endpoint.users.delete(metrics) || endpoint.users.size > 0) return;
    endpoints.delete(port);
    await endpoint.close();
  };
  await endpoint.listening.catch(async (cause: NodeJS.ErrnoException) => {
    await close();
    const remedy =
      cause.code === 'EADDRINUSE'
        ? 'it is already in use. Give each process a HOLDPOINT_METRICS_PORT of its own'
        : `${cause.code}. Check HOLDPOINT_METRICS_PORT and HOLDPOINT_METRICS_HOST`;
    throw new Error(`Cannot serve metrics on port ${port} of ${host}: ${remedy}.`, { cause });
  });
  return { metrics, close };
}

class Endpoint {
  readonly scraper = new Scraper();
  readonly users = new Set<Metrics>();
  readonly listening: Promise<unknown>;
  private readonly server = createServer((request, response) => void this.answer(request, response));

  constructor(host: string, port: number) {
    measureProcess(this.scraper.registry);
    this.listening = once(this.server.listen(port, host), 'listening');
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.server.close(() => resolve()).closeAllConnections());
  }

  private async answer({ url = '' }: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, text: string, type = 'text/plain') =>
      void response.writeHead(status, { 'content-type': type }).end(text);
    if (url.split('?')[0] !== '/metrics') return send(404, 'This port serves only /metrics.\n');
    try {
      send(200, await this.scraper.scrape(), this.scraper.registry.contentType);
    } catch (error) {
      send(500, `${(error as Error).message}\n`);
    }
  }
}

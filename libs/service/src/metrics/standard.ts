// What every service exports without asking for it.
import type { Bus, JetStreamTransport } from '@holdpoint/bus';
import type { FastifyInstance } from 'fastify';
import type { Readiness } from '../readiness';
import type { Metrics } from './metrics';

const PROBES = new Set(['/healthz', '/readyz']);

export function measureReadiness(metrics: Metrics, component: string, readiness: Readiness): void {
  metrics.measure({
    collector: 'readiness',
    labels: ['component'],
    gauges: {
      ready: { name: 'holdpoint_ready', help: 'Whether a service can do its job, as /readyz says.' },
    },
    read: async () => [{ component, ready: (await readiness.failing()).length === 0 ? 1 : 0 }],
  });
}

/** By the route's pattern, since a path holds whatever its sender likes. */
export function countRequests(metrics: Metrics, fastify: FastifyInstance): void {
  const requests = metrics.counter({
    name: 'holdpoint_http_requests_total',
    help: 'HTTP requests answered, other than health probes.',
    labels: ['method', 'route', 'status'],
  });
  const duration = metrics.histogram({
    name: 'holdpoint_http_request_duration_seconds',
    help: 'From a request to the end of its answer, which for a long poll includes the wait.',
    labels: ['method', 'route'],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60],
  });
  fastify.addHook('onResponse', (request, reply, done) => {
    const route = request.routeOptions.url ?? 'unmatched';
    if (!PROBES.has(route)) {
      const method = route === 'unmatched' ? 'any' : request.method;
      requests.inc({ method, route, status: reply.statusCode });
      duration.observe({ method, route }, reply.elapsedTime / 1000);
    }
    done();
  });
}

/** Returns what the transport calls for the events that it is done with. */
export function countConsumed(
  metrics: Metrics,
  consumer: string,
): (workspace: string, count: number) => void {
  const consumed = metrics.counter({
    name: 'holdpoint_consumed_events_total',
    help: 'Events that a service has acknowledged or parked. A replay counts again.',
    labels: ['consumer', 'workspace'],
  });
  return (workspace, count) => consumed.inc({ consumer, workspace }, count);
}

export function measureLag(
  metrics: Metrics,
  consumer: string,
  bus: Bus,
  transport: JetStreamTransport,
): void {
  if (!transport.isConsumer) return;
  const lagIn = async (workspace: string) => {
    const lag = await bus.eventStream(workspace).lag(consumer);
    return lag === undefined ? [] : [{ consumer, workspace, lag }];
  };
  metrics.measure({
    collector: 'consumer',
    labels: ['consumer', 'workspace'],
    gauges: {
      lag: {
        name: 'holdpoint_consumer_lag_events',
        help: "Events in a workspace's stream that a service has yet to acknowledge.",
      },
    },
    read: async () => (await Promise.all((await bus.workspaces()).map(lagIn))).flat(),
  });
}

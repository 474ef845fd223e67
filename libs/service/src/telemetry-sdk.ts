import { setTimeout as sleep } from 'node:timers/promises';
import type { Span } from '@opentelemetry/api';
import { HttpInstrumentation } from '@opentelemetry/instrumentation-http';
import { PgInstrumentation } from '@opentelemetry/instrumentation-pg';
import { NodeSDK, resources } from '@opentelemetry/sdk-node';

const FLUSH_LIMIT_MS = 3000;
const HEALTH_CHECK = /^\/(healthz|readyz)(\?|$)/;

// A path or a query can hold a user's text or a bot's token. A server span names its route instead.
const WITHOUT_URL = {
  'url.full': undefined,
  'url.path': undefined,
  'url.query': undefined,
  'user_agent.original': undefined,
};

export function startSdk(serviceName: string): { stop(): Promise<void> } {
  const sdk = new NodeSDK({
    serviceName,
    // The default ones also record the command line.
    resourceDetectors: [resources.envDetector, resources.hostDetector],
    instrumentations: [
      new HttpInstrumentation({
        ignoreIncomingRequestHook: ({ url = '' }) => HEALTH_CHECK.test(url),
        requireParentforOutgoingSpans: true,
        startIncomingSpanHook: () => WITHOUT_URL,
        startOutgoingSpanHook: () => WITHOUT_URL,
      }),
      new PgInstrumentation({
        requireParentSpan: true,
        ignoreConnectSpans: true,
        requestHook: dropStatusMessage,
      }),
    ],
  });
  sdk.start();
  return {
    // A collector that is down must neither fail the shutdown nor hold it up.
    stop: () =>
      Promise.race([sdk.shutdown().catch(() => undefined), sleep(FLUSH_LIMIT_MS, undefined, { ref: false })]),
  };
}

/** Postgres quotes a bad parameter in its error message. The span keeps the error's code. */
function dropStatusMessage(span: Span): void {
  const setStatus = span.setStatus.bind(span);
  span.setStatus = ({ code }) => setStatus({ code });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { enableTracing } from '@holdpoint/tracing';
import { NodeSDK, resources } from '@opentelemetry/sdk-node';

const FLUSH_LIMIT_MS = 3000;

export function startSdk(serviceName: string): { stop(): Promise<void> } {
  const sdk = new NodeSDK({
    serviceName,
    // The default ones also record the command line.
    resourceDetectors: [resources.envDetector, resources.hostDetector],
  });
  sdk.start();
  enableTracing();
  return {
    // A collector that is down must neither fail the shutdown nor hold it up.
    stop: () =>
      Promise.race([sdk.shutdown().catch(() => undefined), sleep(FLUSH_LIMIT_MS, undefined, { ref: false })]),
  };
}

import type { Environment } from './settings';

/**
 * Starts tracing for the whole process, as the standard `OTEL_` variables say. With no exporter or endpoint among
 * them it loads nothing and sends nothing.
 */
export function startTelemetry({ serviceName, env }: { serviceName: string; env: Environment }): {
  stop(): Promise<void>;
} {
  const hasEndpoint = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  const exporter = env.OTEL_TRACES_EXPORTER || (hasEndpoint ? 'otlp' : 'none');
  if (exporter === 'none' || env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') {
    return { stop: () => Promise.resolve() };
  }
  // The SDK reads only the process's environment. Metrics are scraped, and logs go to standard error.
  const given = Object.entries(env).filter(([name, value]) => name.startsWith('OTEL_') && value);
  Object.assign(process.env, Object.fromEntries(given), {
    OTEL_METRICS_EXPORTER: 'none',
    OTEL_LOGS_EXPORTER: 'none',
  });
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load, yet it must be there on return
  const { startSdk } = require('./telemetry-sdk') as typeof import('./telemetry-sdk');
  return startSdk(env.OTEL_SERVICE_NAME || serviceName);
}

import type { Environment } from './settings';

const SIGNALS = ['TRACES', 'METRICS', 'LOGS'] as const;

/**
 * Starts OpenTelemetry for the whole process, as the standard `OTEL_` variables say. With no exporter or endpoint
 * among them it loads nothing and sends nothing.
 */
export function startTelemetry({ serviceName, env }: { serviceName: string; env: Environment }): {
  stop(): Promise<void>;
} {
  const exporters = SIGNALS.map((signal) => [`OTEL_${signal}_EXPORTER`, exporterOf(signal, env)] as const);
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || exporters.every(([, name]) => name === 'none')) {
    return { stop: () => Promise.resolve() };
  }
  // The SDK reads only the process's environment, and sends any signal that it is not told about to localhost.
  const given = Object.entries(env).filter(([name, value]) => name.startsWith('OTEL_') && value);
  Object.assign(process.env, Object.fromEntries([...given, ...exporters]));
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load, yet it must be there on return
  const { startSdk } = require('./telemetry-sdk') as typeof import('./telemetry-sdk');
  return startSdk(env.OTEL_SERVICE_NAME || serviceName);
}

function exporterOf(signal: string, env: Environment): string {
  const hasEndpoint = env.OTEL_EXPORTER_OTLP_ENDPOINT || env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`];
  return env[`OTEL_${signal}_EXPORTER`] || (hasEndpoint ? 'otlp' : 'none');
}

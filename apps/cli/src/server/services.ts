import type { Environment, RunningService, ServiceDefinition } from '@holdpoint/service';
import { CliError } from '../frame';
import type { ServiceName } from './options';

/** Loaded on demand, and only after telemetry has started, which must come before `pg` and `http`. */
export const SERVICES: Record<ServiceName, () => Promise<ServiceDefinition>> = {
  'gate-service': async () => (await import('@holdpoint/gate-service')).gateService,
  'redaction-service': async () => (await import('@holdpoint/redaction-service')).redactionService,
  'timeout-service': async () => (await import('@holdpoint/timeout-service')).timeoutService,
  'review-service': async () => (await import('@holdpoint/review-service')).reviewService,
};

export async function start(
  name: ServiceName,
  env: Environment,
  listen?: { host: string; port: number },
): Promise<RunningService> {
  const { startService } = await import('@holdpoint/service');
  return startService(await SERVICES[name](), { env, listen });
}

/** What stops a server from starting is its settings or its surroundings, and the error says which. */
export const cannotStart = (error: unknown) =>
  error instanceof CliError ? error : new CliError('configuration', (error as Error).message);

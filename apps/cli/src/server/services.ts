import type { Environment, RunningService, ServiceDefinition, StartOptions } from '@holdpoint/service';
import { CliError } from '../frame';
import type { ServiceName } from './options';

/** Loaded on demand, and only after telemetry has started, which must come before `pg` and `http`. */
export const SERVICES: Record<ServiceName, () => Promise<ServiceDefinition>> = {
  'gate-service': async () => (await import('@holdpoint/gate-service')).gateService,
  'redaction-service': async () => (await import('@holdpoint/redaction-service')).redactionService,
  'timeout-service': async () => (await import('@holdpoint/timeout-service')).timeoutService,
  'review-service': async () => (await import('@holdpoint/review-service')).reviewService,
  'audit-service': async () => (await import('@holdpoint/audit-service')).auditService,
  'notifier-webhook': async () => (await import('@holdpoint/notifier-webhook')).webhookNotifier,
  'notifier-telegram': async () => (await import('@holdpoint/notifier-telegram')).telegramNotifier,
  'notifier-discord': async () => (await import('@holdpoint/notifier-discord')).discordNotifier,
  'notifier-slack': async () => (await import('@holdpoint/notifier-slack')).slackNotifier,
};

export async function start(name: ServiceName, options: StartOptions): Promise<RunningService> {
  const { startService } = await import('@holdpoint/service');
  return startService(await SERVICES[name](), options);
}

/** Throws what `start` would about a bad setting, before anything has been stored. */
export async function checkSettings(names: readonly ServiceName[], env: Environment): Promise<void> {
  const { readSettings } = await import('@holdpoint/service');
  const definitions = await Promise.all(names.map((name) => SERVICES[name]()));
  readSettings(env, ...definitions.map(({ settings }) => settings));
}

/** What stops a server from starting is its settings or its surroundings, and the error says which. */
export const cannotStart = (error: unknown) =>
  error instanceof CliError ? error : new CliError('configuration', (error as Error).message);

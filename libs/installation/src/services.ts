import { join } from 'node:path';
import type { Service } from '@holdpoint/catalogue';
import type { Environment, RunningService, ServiceDefinition, StartOptions } from '@holdpoint/service';

/** What `apps/NAME` exports with that value in that field. It is found by its folder, so the catalogue is the only list. */
export async function exportOf<T>({ name }: Service, field: keyof T & string, value: string): Promise<T> {
  const exports = (await import(join(__dirname, '../../../apps', name, 'src'))) as Record<string, T>;
  const found = Object.values(exports).find((each) => each[field] === value);
  if (!found)
    throw new Error(`apps/${name}/src/index.ts must export something whose ${field} is "${value}".`);
  return found;
}

export const loadDefinition = (service: Service) =>
  exportOf<ServiceDefinition>(service, 'name', service.name);

export async function start(service: Service, options: StartOptions): Promise<RunningService> {
  const { startService } = await import('@holdpoint/service');
  return startService(await loadDefinition(service), options);
}

/** Throws what `start` would about a bad setting, before anything has been stored. */
export async function checkSettings(services: Service[], env: Environment): Promise<void> {
  const { readSettings } = await import('@holdpoint/service');
  const definitions = await Promise.all(services.map(loadDefinition));
  readSettings(env, ...definitions.map(({ settings }) => settings));
}

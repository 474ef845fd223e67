import type { Service } from '@holdpoint/catalogue';
import { dataFolder, DEFAULT_PORT } from '@holdpoint/catalogue/data-folder';
import { folderEngine } from '@holdpoint/launcher';
import type { Environment } from '@holdpoint/service';
import { startTelemetry } from '@holdpoint/service/telemetry';
import { ensureDefaultWorkspace, isGiven, withKey, withSavedServers } from '../data-folder';
import { misconfigured } from '../failure';
import { adoptSavedSettings } from '../saved-settings';
import { start } from '../services';
import { checkedAddress, type RunOptions } from './address';
import { boundHeapGrowth } from './heap';

/** Runs one service until a signal comes. */
export async function serve(service: Service, options: RunOptions): Promise<void> {
  boundHeapGrowth();
  // Unlike the other commands it has no default folder: a container must not quietly make a key of its own.
  const folder = options.data || process.env.HOLDPOINT_DATA ? dataFolder(options.data) : undefined;
  if (folder) adoptSavedSettings(folder);
  const telemetry = startTelemetry({ serviceName: service.name, env: process.env });
  const { untilSignalled } = await import('@holdpoint/service');
  const signalled = untilSignalled();
  try {
    const running = await startOne(service, folder, options).catch((error: Error) => {
      throw misconfigured(error);
    });

    await signalled;
    await running.stop();
  } finally {
    await telemetry.stop();
  }
}

async function startOne(service: Service, folder: string | undefined, { host, port }: RunOptions) {
  const wanted = port ?? (service.servesApi ? DEFAULT_PORT : undefined);
  const address = wanted === undefined ? undefined : await checkedAddress(host, wanted);
  let env: Environment = folder ? withSavedServers(process.env, folder) : process.env;
  if (folder && folderEngine(folder) === 'pglite' && !isGiven(env, 'NATS_URL')) {
    throw new Error(
      `${folder} is embedded, and its bus is inside \`holdpoint up\`, where no other process can join it. ` +
        'To run services apart, set DATABASE_URL and NATS_URL.',
    );
  }
  if (folder && service.key) env = await withKey(env, folder, service.key);
  if (folder && address && service.servesApi)
    await ensureDefaultWorkspace((await import('../admin/database')).databaseUrlIn(env), folder, address.url);
  return start(service, { env, listen: address, isAlone: true });
}

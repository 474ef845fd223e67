import { folderEngine } from '@holdpoint/launcher';
import type { Environment } from '@holdpoint/service';
import { startTelemetry } from '@holdpoint/service/telemetry';
import { checkedAddress } from './address';
import { dataFolder, ensureDefaultWorkspace, withKey, withSavedServers } from './data-folder';
import { boundHeapGrowth } from './heap';
import { DEFAULT_PORT, type ServerOptions, type ServiceName } from './options';
import { cannotStart, start } from './services';

/** Runs one service until a signal comes. */
export async function serve(name: ServiceName, options: ServerOptions): Promise<void> {
  boundHeapGrowth();
  const telemetry = startTelemetry({ serviceName: name, env: process.env });
  const { untilSignalled } = await import('@holdpoint/service');
  const signalled = untilSignalled();
  try {
    const service = await startOne(name, options).catch((error: unknown) => {
      throw cannotStart(error);
    });

    await signalled;
    await service.stop();
  } finally {
    await telemetry.stop();
  }
}

async function startOne(name: ServiceName, { data, host, port }: ServerOptions) {
  const wanted = port ?? (name === 'gate-service' ? DEFAULT_PORT : undefined);
  const address = wanted === undefined ? undefined : await checkedAddress(host, wanted);
  // Unlike the other commands it has no default folder: a container must not quietly make a key of its own.
  const folder = data || process.env.HOLDPOINT_DATA ? dataFolder(data) : undefined;
  let env: Environment = folder ? withSavedServers(process.env, folder) : process.env;
  if (folder && folderEngine(folder) === 'pglite' && !env.NATS_URL && !env.NATS_URL_FILE) {
    throw new Error(
      `${folder} is embedded, and its bus is inside \`holdpoint up\`, where no other process can join it. ` +
        'To run services apart, set DATABASE_URL and NATS_URL.',
    );
  }
  if (folder && name === 'audit-service') env = await withKey(env, folder, 'HOLDPOINT_SIGNING_KEY');
  if (folder && name === 'notifier-webhook') env = await withKey(env, folder, 'HOLDPOINT_WEBHOOK_KEYS');
  if (folder && address && name === 'gate-service') {
    env = await withKey(env, folder, 'HOLDPOINT_DIGEST_KEYS');
    await ensureDefaultWorkspace((await import('./operate')).databaseUrlIn(env), folder, address.url);
  }
  return start(name, { env, listen: address, isAlone: true });
}

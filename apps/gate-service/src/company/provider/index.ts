import type { Database } from '@holdpoint/database';
import type { Logger } from '@holdpoint/service';
import type { Changes } from '../../changes';
import type { Settings } from '../../settings';
import type { Store } from '../../store';
import { Door } from './door';
import { Provider } from './provider';
import { Rechecks } from './rechecks';
import { Vouches } from './vouches';

export type { Departure } from './provider';

interface Surroundings {
  settings: Settings;
  database: Database;
  store: Store;
  changes: Changes;
  logger: Logger;
}

export interface Running {
  door: Door;
  stop(): Promise<void>;
}

/** It does not wait for the provider: Holdpoint must start while that is away. */
export function start({ settings, database, store, changes, logger }: Surroundings): Running {
  if (settings.HOLDPOINT_OIDC_ISSUER && !settings.HOLDPOINT_OIDC_ROLES?.length)
    logger.warn({}, 'Company sign-in lets nobody in until HOLDPOINT_OIDC_ROLES says which groups get a role');
  const provider = new Provider(settings);
  const vouches = new Vouches(
    database,
    settings.HOLDPOINT_DIGEST_KEYS,
    settings.HOLDPOINT_OIDC_TRUST_SECONDS,
  );
  const rechecks = new Rechecks(settings, provider, vouches, store, changes, logger);
  rechecks.onModuleInit();
  return {
    door: new Door(settings, provider, vouches, store, changes, logger),
    stop: () => rechecks.onModuleDestroy(),
  };
}

import type { Logger, ServiceDefinition } from '@holdpoint/service';
import type { z } from 'zod';
import type { ChatPlatform } from './platform';

export interface NotifierDefinition<Settings> {
  /** Names the service `notifier-PLATFORM`, its schema, and the setting `HOLDPOINT_PLATFORM_CHANNELS`. */
  platform: 'telegram' | 'discord' | 'slack';
  /** The platform's own variables. `DATABASE_URL` and the channels are read here. */
  settings: z.ZodType<Settings>;
  /** Must not wait for the platform: a service starts whether or not that answers. */
  connect(settings: Settings, logger: Logger): ChatPlatform;
}

export function notifierService<Settings>(definition: NotifierDefinition<Settings>): ServiceDefinition {
  return {
    name: `notifier-${definition.platform}`,
    settings: definition.settings,
    module: () => ({ module: class NotifierModule {} }),
  };
}

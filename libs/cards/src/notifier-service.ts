import { Bus } from '@holdpoint/bus';
import { PERSONAL_PLATFORMS } from '@holdpoint/catalogue';
import { type Bot, describeBot, type LoggedEvent, postText } from '@holdpoint/contracts';
import { DatabaseUrl, Logger, Metrics, Readiness, type ServiceDefinition } from '@holdpoint/service';
import { Controller } from '@nestjs/common';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { z } from 'zod';
import { hashOf } from './card/gate-card';
import { recordCard } from './card/notices';
import { measureCards } from './card-metrics';
import { type Channels, ChannelsSetting } from './channels';
import { Notifier } from './notifier';
import { asProblem, personalControllers } from './personal-controllers';
import type { ChatPlatform, NoticePlatform } from './platform';

interface NotifierDefinition<Settings> {
  /** As in the catalogue. Names the service `notifier-PLATFORM`, its schema, and the setting `HOLDPOINT_PLATFORM_CHANNELS`. */
  platform: string;
  /** The platform's own variables. `DATABASE_URL` and the channels are read here. */
  settings: z.ZodType<Settings>;
  /** Must not wait for the platform: a service starts whether or not that answers. */
  connect(settings: Settings, logger: Logger): ChatPlatform | NoticePlatform;
}

export function notifierService<Settings>(definition: NotifierDefinition<Settings>): ServiceDefinition {
  const name = definition.platform;
  const isPersonal = PERSONAL_PLATFORMS.includes(name);
  const channelsVariable = `HOLDPOINT_${name.toUpperCase()}_CHANNELS`;

  @Controller()
  class NotifierController {
    constructor(
      private readonly notifier: Notifier,
      readiness: Readiness,
      metrics: Metrics,
    ) {
      measureCards(metrics, notifier.context.database, name);
      // Not the platform: its outage is no reason to restart a replica.
      readiness.add('database', () => notifier.context.database.query('SELECT 1'));
    }

    @EventPattern('holdpoint.*')
    onEvents(@Payload() events: LoggedEvent[]): Promise<void> {
      return this.notifier.onEvents(events);
    }

    @MessagePattern(describeBot(name).subject)
    async describeBot(@Payload() { code }: { code: string }): Promise<Bot> {
      const bot = await this.notifier.describeBot(code).catch(asProblem);
      return { ...bot, platform: name };
    }

    /** Tried once: whoever asks does the retrying. */
    @MessagePattern(postText(name).subject)
    async postText(@Payload() { chat, text }: { chat: string; text: string }): Promise<object> {
      const options = { key: hashOf([chat, text]).slice(0, 24), isUrgent: false };
      await this.notifier.context.platform.send({ chat }, recordCard(text), options).catch(asProblem);
      return {};
    }
  }

  const ofChannels: z.ZodRawShape = isPersonal ? {} : { [channelsVariable]: ChannelsSetting };
  const shared = z.object<z.ZodRawShape>({ DATABASE_URL: DatabaseUrl, ...ofChannels });
  const service: ServiceDefinition<Settings & z.infer<typeof shared>> = {
    name: `notifier-${name}`,
    settings: z.intersection(definition.settings, shared),
    module: (settings) => ({
      module: class NotifierModule {},
      controllers: [NotifierController, ...(isPersonal ? personalControllers(name) : [])],
      providers: [
        {
          provide: Notifier,
          inject: [Bus, Logger],
          useFactory: (bus: Bus, logger: Logger) => {
            const channels = (settings[channelsVariable] ?? new Map()) as Channels;
            const platform = definition.connect(settings, logger);
            return Notifier.open(
              { name, platform, channels, isPersonal, logger },
              bus,
              settings.DATABASE_URL as string,
            );
          },
        },
      ],
    }),
  };
  return service;
}

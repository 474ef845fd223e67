import { notifierService } from '@holdpoint/cards';
import { DiscordPlatform } from './discord-platform';
import { DiscordSettings } from './settings';

/** Cards in Discord. It connects out to the gateway, so it needs no public address. */
export const discordNotifier = notifierService({
  platform: 'discord',
  settings: DiscordSettings,
  connect: (settings, logger) => new DiscordPlatform(settings, logger),
});

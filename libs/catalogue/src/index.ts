// Plain data, so that a client command and the web app can read it without loading a service.
import type { Service } from './service';
import { SERVICES } from './services';

export { KEY_VARIABLES, type KeyName, schemaOfPlatform, type Service } from './service';
export { SERVICES };

/** The services that run the card loop. */
export const NOTIFIERS = SERVICES.filter((each) => each.platform) as (Service & {
  platform: string;
  tokens: string[];
})[];
export const PLATFORMS = NOTIFIERS.map(({ platform }) => platform);

/** The notifiers that people link an account to. */
export const CHATS = NOTIFIERS.filter(({ hasBot }) => hasBot);

/** The platforms that tell each person by themselves, and those that have channels. */
export const PERSONAL_PLATFORMS = NOTIFIERS.flatMap(({ platform, isPersonal }) =>
  isPersonal ? platform : [],
);
export const CHANNEL_PLATFORMS = PLATFORMS.filter((platform) => !PERSONAL_PLATFORMS.includes(platform));

/** "a, b or c" */
export const anyOf = (words: string[]) => words.join(', ').replace(/, (?!.*, )/, ' or ');

/** "Telegram, Discord or Slack" */
export const ANY_CHAT = anyOf(CHATS.map(({ platform }) => platform[0]!.toUpperCase() + platform.slice(1)));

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

/** "a, b or c" */
export const anyOf = (words: string[]) => words.join(', ').replace(/, (?!.*, )/, ' or ');

/** "Telegram, Discord or Slack" */
export const ANY_CHAT = anyOf(CHATS.map(({ platform }) => platform[0]!.toUpperCase() + platform.slice(1)));

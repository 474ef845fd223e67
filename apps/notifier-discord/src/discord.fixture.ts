import { Logger } from '@holdpoint/service';
import { eventually } from '@holdpoint/testing';
import { DiscordPlatform } from './discord-platform';
import { DiscordSettings } from './settings';

export const cardOf = (text, more = {}) => ({
  summary: 'A card',
  tone: 'waiting' as const,
  blocks: [{ type: 'text' as const, lines: [[{ text }]] }],
  buttons: [],
  ...more,
});

let sent = 0;
export const sending = (more = {}) => ({ key: `key${++sent}`, isUrgent: true, ...more });

/** The adapter, pointed at the fake, with what it has logged. */
export function platformFor(fake, env = {}) {
  const log: string[] = [];
  const logger = Logger.create('test', 'debug', { write: (line) => void log.push(line) });
  return { log, platform: new DiscordPlatform(DiscordSettings.parse({ ...fake.env, ...env }), logger) };
}

/** Receives into `inbox` until `stop` is called. */
export async function receiving(fake, platform, inbox) {
  const controller = new AbortController();
  const done = platform.receive(inbox, controller.signal);
  await Promise.race([done, eventually(() => expect(fake.receivers).toBe(1))]);
  return { done, stop: () => (controller.abort(), done) };
}

import { Logger } from '@holdpoint/service';
import { eventually } from '@holdpoint/testing';
import { fakeSlack } from '@holdpoint/testing/slack';
import { SlackSettings } from './settings';
import { SlackPlatform } from './slack-platform';

export const cardOf = (text = 'Run ls?', more = {}) => ({
  summary: text.slice(0, 200),
  tone: 'waiting',
  blocks: [{ type: 'text', lines: [[{ text }]] }],
  buttons: [
    [
      { label: 'Approve', data: 'approve:g1', style: 'primary' },
      { label: 'Reject with a note', data: 'write:g1' },
    ],
  ],
  ...more,
});

export const URGENT = { key: 'key-1', isUrgent: true };

/** Registers the clean-up, and returns a function that gives the adapter on a fake Slack of its own. */
export function useSlack() {
  const cleanUps = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  function adapterOn(fake, env = {}) {
    const log = [];
    const logger = Logger.create('test', 'debug', { write: (line) => void log.push(line) });
    const platform = new SlackPlatform(SlackSettings.parse({ ...fake.env, ...env }), logger);
    const inbox = {
      tap: jest.fn(async () => ({ kind: 'done', text: 'Approved.' })),
      say: jest.fn(async () => []),
    };
    const receive = () => {
      const stop = new AbortController();
      const ended = platform.receive(inbox, stop.signal).catch((error) => error);
      cleanUps.push(() => (stop.abort(), ended));
      return { ended, stop };
    };
    const connect = async () => {
      const receiving = receive();
      await eventually(() => expect(log.join()).toMatch(/Connected|connection/));
      return receiving;
    };
    return { platform, inbox, log, receive, connect };
  }

  return async ({ env, ...options } = {}) => {
    const fake = await fakeSlack(options);
    cleanUps.push(async () => {
      await fake.stop();
      expect(fake.violations).toEqual([]);
    });
    const adapter = adapterOn(fake, env);
    const post = async (place, card = cardOf(), options = URGENT) => {
      const id = await adapter.platform.send(place, card, options);
      return fake.messages(place.chat).find((message) => message.id === id);
    };
    return { fake, ...adapter, post, ada: fake.addUser('ada'), another: () => adapterOn(fake) };
  };
}

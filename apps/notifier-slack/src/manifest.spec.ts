import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BOT_COMMANDS } from '@holdpoint/cards';
import { eventually } from '@holdpoint/testing';
import { readSpec } from '@holdpoint/testing/chat';
import Ajv from 'ajv';
import { SCOPES } from './set-up';
import { useSlack } from './slack.fixture';

const slack = useSlack();
const manifest = JSON.parse(readFileSync(join(__dirname, '../../../deploy/slack-manifest.json'), 'utf8'));
const schema = readSpec('slack-manifest.schema.json');

it('turns the Messages tab on and writable', () => {
  expect(manifest.features.app_home).toMatchObject({
    messages_tab_enabled: true,
    messages_tab_read_only_enabled: false,
  });
});

it('gets taps and typed replies with no public address', () => {
  expect(manifest.settings).toMatchObject({
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    event_subscriptions: { bot_events: ['message.channels', 'message.groups', 'message.im'] },
  });
  expect(JSON.stringify(manifest)).not.toContain('url"');
});

it('declares each of the bot’s commands but /help, which Slack keeps', () => {
  const [umbrella, ...commands] = manifest.features.slash_commands;
  expect(umbrella.command).toBe('/holdpoint');
  expect(commands).toEqual(
    BOT_COMMANDS.filter(({ name }) => name !== 'help').map(({ name, description, hint }) => ({
      command: `/${name}`,
      description,
      usage_hint: hint,
    })),
  );
});

it('asks for just the scopes that the adapter uses and checks', async () => {
  const scopes = manifest.oauth_config.scopes.bot;
  const { fake, platform, inbox, connect, post, ada } = await slack({ scopes });
  await connect();
  for (const chat of [await platform.privateChat(ada.id), fake.addChannel(), fake.addPrivateChannel()]) {
    const card = await post({ chat });
    await fake.say(ada, 'yes', { replyTo: card });
  }
  await platform.upload(ada, [
    { name: 'all.txt', type: 'text/plain', bytes: Buffer.from('a'), caption: 'All' },
  ]);
  await eventually(() => expect(inbox.say).toHaveBeenCalledTimes(3));
  await fake.say(ada, '/approvals');

  expect([...fake.usedScopes].sort()).toEqual(scopes);
  expect(Object.keys(SCOPES).sort()).toEqual(scopes);
});

(schema ? it : it.skip)('is valid by Slack’s own schema', () => {
  const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
  validate(manifest);
  expect(validate.errors).toBeNull();
  expect(validate({ ...manifest, features: { app_home: { messages_tab: true } } })).toBe(false);
});

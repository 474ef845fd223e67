import { BOT_COMMANDS } from '@holdpoint/cards';
import { eventually } from '@holdpoint/testing';
import { fakeDiscord } from '@holdpoint/testing/discord';
import { cardOf, platformFor, receiving, sending } from '../discord.fixture';

const BUTTONS = [
  [
    { label: 'Approve', data: 'approve:g1' },
    { label: 'Note', data: 'write:g1' },
  ],
];
let fake, platform, log, inbox, ana, account, channel, receiver;

beforeEach(async () => {
  fake = await fakeDiscord();
  ({ platform, log } = platformFor(fake));
  inbox = {
    tap: jest.fn(async () => ({ kind: 'refusal', text: 'Not *you*, @everyone' })),
    say: jest.fn(async () => [cardOf('One', { buttons: BUTTONS }), cardOf('Two')]),
  };
  ana = fake.addUser('ana');
  account = { id: ana.id, name: 'ana' };
  channel = fake.addChannel();
  receiver = undefined;
});
afterEach(async () => {
  await receiver?.stop();
  await fake.stop();
  expect(fake.violations).toEqual([]);
  for (const secret of [fake.token, ...fake.interactions.byToken.keys()])
    expect(log.join()).not.toContain(secret);
});

const start = async () => (receiver = await receiving(fake, platform, inbox));
const receive = () => platform.receive(inbox, new AbortController().signal);
const sees = (read, texts) => eventually(() => expect(read().map(({ text }) => text)).toEqual(texts));
const answers = () => fake.answers(ana);
const directMessages = () => fake.messages(ana.chat);
async function post(chat = channel) {
  await platform.send({ chat }, cardOf('Waiting', { buttons: BUTTONS }), sending());
  return fake.messages(chat).at(-1);
}

describe('a tap', () => {
  beforeEach(start);

  it('is acknowledged before the inbox answers, and its refusal is shown to that person alone', async () => {
    let answer;
    inbox.tap.mockReturnValue(new Promise((resolve) => (answer = resolve)));
    const card = await post();
    await fake.tap(ana, card, 'Approve');
    await eventually(() => expect([...fake.interactions.byToken.values()][0].isAcknowledged).toBe(true));
    answer({ kind: 'refusal', text: 'Not *you*, @everyone' });
    await sees(answers, ['Not *you*, @everyone']);
    expect(inbox.tap.mock.calls).toEqual([
      [{ account, chat: channel, message: card.id, data: 'approve:g1' }],
    ]);
    expect(fake.messages(channel)).toEqual([card]);
  });

  it('that worked is confirmed only where no card will show it', async () => {
    inbox.tap.mockImplementation(async ({ chat }) => ({ kind: 'done', text: `Done in ${chat}` }));
    await fake.tap(ana, await post(ana.chat), 'Approve');
    await fake.say(ana, '/approvals', { chat: channel });
    await sees(answers, ['One', 'Two']);
    await fake.tap(ana, answers()[0], 'Approve');
    await sees(answers, ['One', 'Two', `Done in ${channel}`]);
  });

  it('opens a form, which can be submitted to the next receiver', async () => {
    const card = await post();
    await fake.tap(ana, card, 'Note');
    await eventually(() => expect(fake.requests.at(-1).kind).toBe('acknowledge'));
    await receiver.stop();
    await start();
    await fake.fill(ana, 'Use staging\nfirst');
    await eventually(() => expect(answers()).toHaveLength(1));
    expect(inbox.tap.mock.calls).toEqual([
      [{ account, chat: channel, message: card.id, data: 'write:g1', typed: 'Use staging\nfirst' }],
    ]);
  });

  it('counts when its acknowledgement fails, and is answered by direct message', async () => {
    fake.faults.next({ kind: 'acknowledge', chat: channel }, { type: 'server_error' });
    await fake.tap(ana, await post(), 'Approve');
    await sees(directMessages, ['Not *you*, @everyone']);
  });

  it('that was lost with the socket is replayed once, in the same session', async () => {
    const card = await post();
    fake.gateway.stall();
    await fake.tap(ana, card, 'Approve');
    fake.clock.skip(10_000);
    fake.gateway.drop();
    await sees(directMessages, ['Not *you*, @everyone']);
    expect(inbox.tap).toHaveBeenCalledTimes(1);
    expect(fake.gateway.identifiesLeft).toBe(999);
  });
});

describe('what is said', () => {
  beforeEach(start);

  it.each(['/reject g1 too risky', '/approvals tool', '/link C0DE', '/help'])(
    'as the slash command %s is answered ephemerally',
    async (text) => {
      await fake.say(ana, text, { chat: channel });
      await sees(answers, ['One', 'Two']);
      expect(inbox.say.mock.calls).toEqual([[{ account, chat: channel, isPrivate: false, text }]]);
      expect(fake.messages(channel)).toEqual([]);
    },
  );

  it('as a command with no answer leaves the bot not thinking', async () => {
    inbox.say.mockResolvedValue([]);
    await fake.say(ana, '/show g1');
    await eventually(() => expect(fake.requests.at(-1).method).toMatch(/^DELETE .*@original/));
    expect(inbox.say.mock.calls[0][0].isPrivate).toBe(true);
  });

  it('in a direct message is answered there, after a rate limit too', async () => {
    const card = await post(ana.chat);
    fake.faults.next({ kind: 'send', chat: ana.chat }, { type: 'rate_limit', retryAfterSeconds: 0 });
    await fake.say(ana, 'yes', { replyTo: card });
    await sees(directMessages, ['Waiting', 'One', 'Two']);
    expect(inbox.say.mock.calls).toEqual([
      [{ account, chat: ana.chat, isPrivate: true, text: 'yes', replyTo: card.id }],
    ]);
  });

  it('in a channel is heard only if it is for the bot, and is answered by direct message', async () => {
    await fake.say(ana, 'lunch?', { chat: channel });
    await fake.say(ana, `<@${fake.application.bot.id}> yes`, { replyTo: await post() });
    await sees(directMessages, ['One', 'Two']);
    expect(inbox.say.mock.calls).toMatchObject([[{ chat: channel, isPrivate: false, text: 'yes' }]]);
  });

  it('in a reply whose text Discord hides decides nothing, and the person is told why', async () => {
    await fake.say(ana, 'yes', { replyTo: await post(), isPinging: false });
    await sees(directMessages, [expect.stringContaining('mention (@) left on')]);
    expect(inbox.say).not.toHaveBeenCalled();
  });

  it('by a bot, or in forwarding or pinning a card, is not heard', async () => {
    const { id } = await post(ana.chat);
    const message = { type: 0, channel_id: ana.chat, author: { id: ana.id }, content: 'yes', mentions: [] };
    for (const fields of [
      { author: fake.application.bot },
      { message_reference: { type: 1, message_id: id } },
      { type: 6, message_reference: { type: 0, message_id: id } },
    ])
      fake.gateway.dispatch('MESSAGE_CREATE', () => ({ ...message, ...fields }));
    await fake.say(ana, 'hello');
    await sees(directMessages, ['Waiting', 'One', 'Two']);
    expect(inbox.say.mock.calls).toMatchObject([[{ text: 'hello' }]]);
  });
});

describe('the start-up check', () => {
  const misconfigured = (cause) => ({ kind: 'misconfigured', message: expect.stringMatching(cause) });

  it('registers every command, and warns of nothing', async () => {
    await start();
    expect(fake.commands.map(({ name }) => name)).toEqual(BOT_COMMANDS.map(({ name }) => name));
    expect(log.join()).not.toContain('"warn"');
  });

  it('warns of an interactions URL', async () => {
    fake.application.interactions_endpoint_url = 'https://example.com/interactions';
    await start();
    expect(log.join()).toMatch(/"warn".*Clear Interactions Endpoint URL/);
  });

  it('names a wrong token', async () => {
    ({ platform, log } = platformFor(fake, { HOLDPOINT_DISCORD_TOKEN: 'wrong' }));
    await expect(receive()).rejects.toMatchObject(misconfigured(/HOLDPOINT_DISCORD_TOKEN/));
  });

  it('names disallowed intents', async () => {
    fake.gateway.disallowedIntents = 4096;
    await expect(receive()).rejects.toMatchObject(misconfigured(/disallowed the intents/));
  });

  it("does not spend the day's last connections, which would reset the token", async () => {
    fake.gateway.identifiesLeft = 5;
    await expect(receive()).rejects.toMatchObject(misconfigured(/used up the day's connections/));
    expect(fake.gateway.identifiesLeft).toBe(5);
  });
});

describe('receiving', () => {
  it.each([
    ['the token is reset', () => fake.gateway.drop(4004), 'misconfigured'],
    ['the session cannot be resumed', () => fake.gateway.forgetSessions(), 'outage'],
  ])('ends in an error when %s', async (_, happen, kind) => {
    const { done } = await receiving(fake, platform, inbox);
    happen();
    await expect(done).rejects.toMatchObject({ kind });
  });

  it('does not come back after it was stopped between two sockets', async () => {
    await start();
    fake.gateway.drop();
    await platform.privateChat(ana.id);
    await receiver.stop();
    // A second receiver resumes later than the first would have.
    const next = { ...inbox, say: jest.fn(async () => []) };
    receiver = await receiving(fake, platform, next);
    fake.gateway.drop();
    await fake.say(ana, 'hello');
    await eventually(() => expect(next.say).toHaveBeenCalled());
    expect(fake.receivers).toBe(1);
    expect(inbox.say).not.toHaveBeenCalled();
  });
});

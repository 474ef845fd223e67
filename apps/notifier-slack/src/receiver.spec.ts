import { eventually } from '@holdpoint/testing';
import { cardOf, useSlack } from './slack.fixture';

const slack = useSlack();
const REFUSAL = { kind: 'refusal', text: 'You may not, <!channel>.' };

async function connected() {
  const given = await slack();
  const receiving = await given.connect();
  const answers = (count) =>
    eventually(() => {
      expect(given.fake.answers(given.ada)).toHaveLength(count);
      return given.fake.answers(given.ada);
    });
  const heard = (count) =>
    eventually(() => {
      expect(given.inbox.say).toHaveBeenCalledTimes(count);
      return given.inbox.say.mock.calls.map(([said]) => said);
    });
  return { ...given, ...receiving, answers, heard };
}

describe('a tap', () => {
  it('is acknowledged before the inbox answers, and is seen through when the notifier stops', async () => {
    const { fake, inbox, post, ada, stop, ended } = await connected();
    let answer;
    inbox.tap.mockReturnValue(new Promise((resolve) => (answer = resolve)));
    const card = await post(ada);
    await fake.tap(ada, card, 'Approve');
    await eventually(() => expect(fake.requests.map(({ kind }) => kind)).toContain('acknowledge'));
    expect(inbox.tap.mock.calls).toEqual([
      [{ account: { id: ada.id, name: 'ada' }, chat: ada.chat, message: card.id, data: 'approve:g1' }],
    ]);

    stop.abort();
    await eventually(() => expect(fake.receivers).toBe(0));
    answer(REFUSAL);
    await ended;
    expect(fake.answers(ada)).toHaveLength(1);
  });

  it('is refused in private, where the card is seen', async () => {
    const { fake, inbox, post, ada, answers } = await connected();
    inbox.tap.mockResolvedValue(REFUSAL);
    const chat = fake.addChannel();
    const place = { chat, thread: (await post({ chat })).id };
    await fake.tap(ada, await post(place, cardOf(), { key: 'quiet', isUrgent: false }), 'Approve');
    await answers(1);
    await fake.tap(ada, await post(place), 'Approve');

    const [inThread, inChannel] = await answers(2);
    expect(inThread).toMatchObject({ text: REFUSAL.text, live: [], thread: place.thread });
    expect(inChannel.thread).toBeUndefined();
    expect(fake.messages(chat)).toHaveLength(3);
  });

  describe('whose answer meets a 429', () => {
    afterEach(() => jest.restoreAllMocks());

    async function tapped({ times = 1, retryAfterSeconds = 1 } = {}) {
      const given = await connected();
      const { fake, inbox, post, ada } = given;
      inbox.tap.mockResolvedValue(REFUSAL);
      fake.faults.next({ kind: 'other', chat: ada.chat }, { type: 'rate_limit', retryAfterSeconds }, times);
      await fake.tap(ada, await post(ada), 'Approve');
      return given;
    }

    it('is still answered after a second one', async () => {
      const { answers } = await tapped({ times: 2 });
      expect(await answers(1)).toMatchObject([{ text: REFUSAL.text }]);
    });

    it('is still answered when the timer fires before the clock says that the wait is over', async () => {
      const now = performance.now.bind(performance);
      jest.spyOn(performance, 'now').mockImplementation(() => now() * 0.9);
      const { answers } = await tapped();
      expect(await answers(1)).toMatchObject([{ text: REFUSAL.text }]);
    });

    it('is given up, in the log, when the wait is long', async () => {
      const { fake, ada, log } = await tapped({ retryAfterSeconds: 60 });
      await eventually(() => expect(log.join()).toContain('An answer could not be shown in Slack'));
      expect(fake.answers(ada)).toEqual([]);
    });
  });

  it('opens a form, which another notifier can take', async () => {
    const { fake, inbox, post, ada, stop, ended, another } = await connected();
    const card = await post(ada);
    await fake.tap(ada, card, 'Reject with a note');
    await eventually(() => expect(fake.requests.map(({ method }) => method)).toContain('views.open'));
    stop.abort();
    await ended;
    const next = another();
    await next.connect();

    await fake.fill(ada, 'use &lt; and <b>');
    await eventually(() =>
      expect(next.inbox.tap).toHaveBeenCalledWith({
        account: { id: ada.id, name: 'ada' },
        chat: ada.chat,
        message: card.id,
        data: 'write:g1',
        typed: 'use &lt; and <b>',
      }),
    );
    expect(inbox.tap).not.toHaveBeenCalled();
  });

  it('says so when it came too late for its form', async () => {
    const { fake, inbox, post, ada, answers } = await connected();
    fake.errors.set('views.open', 'expired_trigger_id');
    await fake.tap(ada, await post(ada), 'Reject with a note');
    expect((await answers(1))[0].text).toContain('Tap the button again');
    expect(inbox.tap).not.toHaveBeenCalled();
  });
});

describe('a slash command', () => {
  it.each([
    ['/approvals', '/approvals'],
    ['/reject 3f a && b > c', '/reject 3f a && b > c'],
    ['/holdpoint stop 3f', '/stop 3f'],
    ['/holdpoint', '/help'],
  ])('%s reaches the inbox as %s', async (typed, text) => {
    const { fake, inbox, ada, heard } = await connected();
    inbox.say.mockResolvedValue([cardOf()]);
    await fake.say(ada, typed);
    // Were it private, /link in a chat with a colleague would send the cards there.
    expect(await heard(1)).toMatchObject([{ text, account: { id: ada.id }, isPrivate: false }]);
  });

  it('gets help if nobody knows it', async () => {
    const { fake, ada, heard } = await connected();
    await fake.say(ada, '/holdpoint dance');
    expect((await heard(2))[1].text).toBe('/help');
  });

  it('is answered, and its buttons work, in a channel that the bot is not in', async () => {
    const { fake, inbox, ada, answers } = await connected();
    const chat = fake.addChannel();
    fake.closeChat(chat, 'not_in_channel');
    inbox.say.mockResolvedValue(['1', '2', '3', '4'].map((page) => cardOf(page)));
    await fake.say(ada, '/approvals', { chat });
    await fake.tap(ada, (await answers(4))[3], 'Approve');
    expect((await answers(5)).map(({ text }) => text)).toEqual(['1', '2', '3', '4', 'Approved.']);
  });
});

describe('a message', () => {
  it('arrives as typed, with its thread', async () => {
    const { fake, post, ada, heard } = await connected();
    const root = await post({ chat: fake.addChannel() });
    await fake.say(ada, 'no: a && b > c, see https://x.test/?a=1&b=2', { replyTo: root });
    await fake.say(ada, 'hello');
    expect(await heard(2)).toMatchObject([
      { text: 'no: a && b > c, see https://x.test/?a=1&b=2', thread: root.id, isPrivate: false },
      { text: 'hello', account: { id: ada.id }, chat: ada.chat, isPrivate: true },
    ]);
  });

  it('is ignored if it is a bot’s, an edit, or a channel’s own talk', async () => {
    const { fake, ada, heard } = await connected();
    fake.sendEvent(ada.chat, { user: 'U1', bot_id: 'B1', text: 'yes' });
    fake.sendEvent(ada.chat, { user: 'U0BOT', subtype: 'file_share', text: 'yes' });
    fake.sendEvent(ada.chat, { user: 'U1', subtype: 'message_changed', text: 'yes' });
    await fake.say(ada, 'yes', { chat: fake.addChannel() });
    await fake.say(ada, 'last');
    expect(await heard(1)).toMatchObject([{ text: 'last' }]);
  });

  it('is another account’s if it comes from another workspace of a shared channel', async () => {
    const { fake, ada, heard } = await connected();
    const user = ada.id.split(':')[1];
    fake.sendEvent(fake.addChannel(), { user, user_team: 'T0OTHER', text: 'yes', thread_ts: '1.000000' });
    expect((await heard(1))[0].account.id).toBe(`T0OTHER:${user}`);
  });

  it('counts once when Slack sends it again', async () => {
    const { fake, inbox, ada } = await connected();
    fake.faults.next({ kind: 'acknowledge', chat: ada.chat }, { type: 'server_error' });
    await fake.say(ada, 'yes');
    await eventually(() =>
      expect(fake.requests.filter(({ kind }) => kind === 'acknowledge')).toHaveLength(2),
    );
    expect(inbox.say).toHaveBeenCalledTimes(1);
  });
});

import { inspect } from 'node:util';
import { cardOf, URGENT, useSlack } from './slack.fixture';

const slack = useSlack();
const png = (name) => ({ name, type: 'image/png', bytes: Buffer.from(`\x89PNG ${name}`), caption: name });

describe('posting', () => {
  const HOSTILE = '*a* _b_ `c` ``` <!channel> @everyone <https://x.test|ok> https://y.test :x: &lt; a && b';

  it.each([false, true])('shows markup, mentions and links literally (plain: %s)', async (isPlain) => {
    const { fake, platform, post, ada } = await slack();
    const card = cardOf(HOSTILE, {
      blocks: [
        { type: 'text', lines: [[{ text: HOSTILE, style: 'strong' }], [{ text: '' }]] },
        { type: 'quote', text: HOSTILE },
        { type: 'code', text: HOSTILE, language: 'diff' },
      ],
      buttons: [[{ label: ':x: <!here> *a*', data: 'pick:g1:0:0' }]],
      isPlain,
    });
    const sent = await post(ada, card);
    await platform.edit(ada.chat, sent.id, card);

    for (const { text, live, buttons } of [sent, ...fake.messages(ada.chat)]) {
      expect(text.split(HOSTILE)).toHaveLength(4);
      expect(buttons[0].label).toBe(':x: <!here> *a*');
      expect(live).toEqual([]);
    }
  });

  it('brings only the card’s own link to life, with no preview', async () => {
    const { post, ada } = await slack();
    const link = { label: 'Open', url: 'https://holdpoint.test/tasks/1?gate=2&x=3' };
    expect((await post(ada, cardOf('Run?', { link }))).live).toEqual([link.url]);
  });

  it('measures a card after escaping', async () => {
    const { platform } = await slack();
    const holding = (text) => cardOf('Run?', { blocks: [{ type: 'code', text }] });
    expect(platform.fits(holding('a'.repeat(3000)))).toBe(true);
    expect(platform.fits(holding('&'.repeat(3000)))).toBe(false);
  });

  it('splits a long plain card into sections, and loses nothing', async () => {
    const { post, ada } = await slack();
    const text = '😀&'.repeat(1000);
    const sent = await post(ada, cardOf('Run?', { blocks: [{ type: 'code', text }], isPlain: true }));
    expect(sent.text.replace(/\n?│ /g, '')).toBe(text);
  });

  it('shows a reply outside its thread only if it wants attention', async () => {
    const { fake, post, ada } = await slack();
    const place = { chat: ada.chat, thread: (await post(ada)).id };
    const replies = [await post(place), await post(place, cardOf(), { key: 'k', isUrgent: false })];
    expect(replies.map(({ thread }) => thread)).toEqual([place.thread, place.thread]);
    expect(fake.requests.map(({ body }) => body.reply_broadcast)).toEqual([undefined, 'true', 'false']);
  });

  it('edits a message of only rich text into a plain one, again and again', async () => {
    const { fake, platform, post, ada } = await slack();
    const { id } = await post(ada, cardOf('Approved', { buttons: [] }));
    for (const text of [HOSTILE, 'Failed']) {
      await platform.edit(ada.chat, id, cardOf(text, { buttons: [], isPlain: true }));
      expect(fake.messages(ada.chat)).toMatchObject([{ text: expect.stringContaining(text), live: [] }]);
    }
  });

  it('takes the buttons away with an edit', async () => {
    const { fake, platform, post, ada } = await slack();
    await platform.edit(ada.chat, (await post(ada)).id, cardOf('Approved', { buttons: [] }));
    expect(fake.messages(ada.chat)).toMatchObject([{ text: 'Approved', buttons: [], edits: 1 }]);
  });

  it.each([false, true])('finds a message whose answer was lost (in a thread: %s)', async (isInThread) => {
    const { fake, platform, post, ada } = await slack();
    const root = await post(ada, cardOf(), { ...URGENT, key: 'root' });
    const place = { chat: ada.chat, thread: isInThread ? root.id : undefined };
    const bury = async () => {
      for (let count = 0; count < 16; count++) await platform.upload(place, [png('a.png')]);
    };
    await bury();
    fake.faults.next({ kind: 'send', chat: ada.chat }, { type: 'drop', when: 'after' });
    await expect(post(place)).rejects.toMatchObject({ kind: 'outage' });
    const lost = fake.messages(ada.chat).at(-1);
    await bury();

    expect(await platform.find(place, URGENT.key, new Date())).toBe(lost.id);
    expect(await platform.find(place, 'other', new Date())).toBeUndefined();
  });

  it('lets a send be repeated where it may not read the history', async () => {
    const { platform, post, ada } = await slack({ scopes: ['chat:write'] });
    await post(ada);
    expect(await platform.find(ada, URGENT.key, new Date())).toBeUndefined();
  });
});

describe('uploads', () => {
  it('shares images as one message in the thread, and can take them out again', async () => {
    const { fake, platform, post, ada } = await slack();
    const thread = (await post(ada)).id;
    const files = [png('before.png'), png('after.png')];
    const ids = await platform.upload({ chat: ada.chat, thread }, files);
    expect(fake.messages(ada.chat)[1]).toMatchObject({
      thread,
      files: files.map(({ name, bytes }) => ({ name, bytes })),
    });

    for (const id of ids) await platform.removeUpload(ada.chat, id);
    expect(fake.messages(ada.chat)).toHaveLength(1);
    await expect(platform.removeUpload(ada.chat, ids[0])).rejects.toMatchObject({ kind: 'gone' });
  });

  it('gives up on files, and names the scope, when the app may not upload', async () => {
    const { platform, ada } = await slack({ scopes: ['chat:write'] });
    await expect(platform.upload(ada, [png('a.png')])).rejects.toMatchObject({
      kind: 'refused',
      message: expect.stringContaining('files:write'),
    });
  });
});

describe('failures', () => {
  it.each([
    ['message_not_found', 'gone'],
    ['cant_update_message', 'gone'],
    ['edit_window_closed', 'gone'],
    ['channel_not_found', 'unreachable'],
    ['not_in_channel', 'unreachable'],
    ['is_archived', 'unreachable'],
    ['invalid_blocks', 'refused'],
    ['msg_too_long', 'refused'],
    ['msg_blocks_too_long', 'refused'],
    ['invalid_auth', 'misconfigured'],
    ['token_revoked', 'misconfigured'],
    ['account_inactive', 'misconfigured'],
    ['missing_scope', 'misconfigured'],
    ['internal_error', 'outage'],
  ])('takes %s for %s', async (error, kind) => {
    const { fake, platform, ada } = await slack();
    fake.errors.set('chat.update', error);
    await expect(platform.edit(ada.chat, '1.000000', cardOf())).rejects.toMatchObject({ kind });
  });

  it.each([{ type: 'server_error' }, { type: 'drop', when: 'before' }])(
    'makes one attempt, and calls %j an outage',
    async (fault) => {
      const { fake, post, ada } = await slack();
      fake.faults.add(() => fault);
      await expect(post(ada)).rejects.toMatchObject({ kind: 'outage' });
      expect(fake.requests).toHaveLength(1);
    },
  );

  it('after a 429 on an edit, edits in no chat until its time has come, and still posts', async () => {
    const { fake, platform, post, ada } = await slack();
    const [first, second] = [await post(ada), await post({ chat: fake.addChannel() })];
    fake.faults.next({ kind: 'edit', chat: ada.chat }, { type: 'rate_limit', retryAfterSeconds: 30 });
    const edit = ({ chat, id }) => platform.edit(chat, id, cardOf());

    await expect(edit(first)).rejects.toMatchObject({ kind: 'rate_limited', more: { retryAfterMs: 30_000 } });
    await expect(edit(second)).rejects.toMatchObject({ kind: 'rate_limited' });
    await post(ada);
    expect(fake.requests.map(({ kind }) => kind)).toEqual(['send', 'send', 'edit', 'send']);
  });

  it('refuses a channel’s name, under which a card could be posted but never settled', async () => {
    const { fake, post } = await slack();
    await expect(post({ chat: 'deploys' })).rejects.toThrow('needs a channel’s ID');
    expect(fake.requests).toEqual([]);
  });

  it('quotes nothing from an answer that is not Slack’s', async () => {
    const { fake, post, ada } = await slack();
    fake.errors.set('chat.postMessage', `<html>Bearer ${fake.env.HOLDPOINT_SLACK_BOT_TOKEN}</html>`);
    const failure = await post(ada).catch((error) => error);
    expect(failure.kind).toBe('outage');
    expect(inspect(failure)).not.toContain('xoxb');
  });
});

import { Logger } from '@holdpoint/service';
import { eventually } from '@holdpoint/testing';
import { checkRandomAsks, SAMPLE_URL, sampleCards } from '@holdpoint/testing/chat';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { render } from './render';
import { TelegramSettings } from './settings';
import { Telegram } from './telegram';

const OPTIONS = { key: 'k', isUrgent: true };
const inbox = { tap: async () => ({ kind: 'done', text: 'Done' }), say: async () => [] };

let fake, telegram, log, cards;
const connect = (env = {}) =>
  new Telegram(
    TelegramSettings.parse({ ...fake.env, ...env }),
    Logger.create('test', 'debug', { write: (line) => (log += line) }),
  );

beforeEach(async () => {
  [fake, log] = [await fakeTelegram(), ''];
  telegram = connect();
  cards = sampleCards(telegram);
});
afterEach(async () => {
  await fake.stop();
  expect(fake.violations).toEqual([]);
});

const MARKS = {
  bold: ['*', '*'],
  italic: ['_', '_'],
  code: ['`', '`'],
  pre: ['```\n', '\n```'],
  blockquote: ['> ', ''],
  text_link: ['<', '>'],
};

/** The entities written as Markdown, and the buttons under the text. */
function asRead(card) {
  const { text, entities, reply_markup } = render(card);
  let read = '';
  for (let at = 0; at <= text.length; at++) {
    for (const { type } of entities.filter(({ offset, length }) => offset + length === at).reverse())
      read += MARKS[type][1];
    for (const { type } of entities.filter(({ offset }) => offset === at)) read += MARKS[type][0];
    const isQuoted = entities.some(
      ({ type, offset, length }) => type === 'blockquote' && offset <= at && at < offset + length,
    );
    read += text[at] === '\n' && isQuoted ? '\n> ' : text.charAt(at);
  }
  const rows =
    reply_markup?.inline_keyboard.map((row) => row.map((button) => `[ ${button.text} ]`).join(' ')) ?? [];
  return ['', read, ...rows, ''].join('\n');
}

test.each([
  ['http://holdpoint:8080/tasks/a.b', false],
  ['http://[fd00::1]:8080/tasks/a', true],
])('a card that links to %s is taken as it is, and the address is not lost', async (url, isLive) => {
  const { chat } = fake.addUser('ada');
  await telegram.send({ chat }, { ...Object.values(cards)[0], link: { label: 'Open', url } }, OPTIONS);
  const [{ text, live }] = fake.messages(chat);
  expect([live, text.includes(url)]).toEqual([isLive ? [url] : [], !isLive]);
});

test('each kind of card reads as it was reviewed', () => {
  for (const [name, card] of Object.entries(cards)) expect(asRead(card)).toMatchSnapshot(name);
});

test(
  'Telegram takes the card of any ask, pending and settled, and brings nothing in it to life',
  () => checkRandomAsks(telegram, fake),
  120_000,
);

test('a plain card keeps its buttons, and has nothing alive', async () => {
  const { chat } = fake.addUser('ana');
  await telegram.send({ chat }, { ...cards['safety hold'], isPlain: true }, OPTIONS);
  await telegram.send({ chat }, cards['safety hold'], OPTIONS);
  const [plain, usual] = fake.messages(chat);
  expect([plain.live, usual.live]).toEqual([[], [SAMPLE_URL]]);
  expect(plain.buttons).toEqual(usual.buttons);
});

test("Telegram's errors become failures that say what to do, and never hold the token", async () => {
  const [user, blocker] = [fake.addUser('ana'), fake.addUser('bo')];
  fake.block(blocker);
  const failureOf = (call) =>
    call.then(
      () => 'no failure',
      (error) => error,
    );
  const sendWith = (fault) => {
    fake.faults.next({ kind: 'send', chat: user.chat }, fault);
    return failureOf(telegram.send(user, cards.plan, OPTIONS));
  };
  const failures = [
    await sendWith({ type: 'rate_limit', retryAfterSeconds: 7 }),
    await sendWith({ type: 'server_error' }),
    await sendWith({ type: 'drop', when: 'before' }),
    await sendWith({ type: 'refuse' }),
    await failureOf(telegram.send(blocker, cards.plan, OPTIONS)),
    await failureOf(telegram.send({ chat: '404' }, cards.plan, OPTIONS)),
    await failureOf(telegram.edit(user.chat, '99', cards.plan)),
  ];
  expect(failures.map(({ kind }) => kind)).toEqual([
    'rate_limited',
    'outage',
    'outage',
    'refused',
    'unreachable',
    'unreachable',
    'gone',
  ]);
  expect(failures[0].more.retryAfterMs).toBe(7000);
  for (const failure of failures)
    expect([failure.cause, failure.stack.includes(fake.env.HOLDPOINT_TELEGRAM_TOKEN)]).toEqual([
      undefined,
      false,
    ]);
});

test('an edit that changes nothing succeeds', async () => {
  const user = fake.addUser('ana');
  const id = await telegram.send(user, cards.plan, OPTIONS);
  await expect(telegram.edit(user.chat, id, cards.plan)).resolves.toBeUndefined();
});

test('a wrong token and a webhook are named, with the remedy', async () => {
  const { signal } = new AbortController();
  await expect(connect({ HOLDPOINT_TELEGRAM_TOKEN: '1:wrong' }).receive(inbox, signal)).rejects.toMatchObject(
    {
      kind: 'misconfigured',
      message: expect.stringMatching(/HOLDPOINT_TELEGRAM_TOKEN.*BotFather/),
    },
  );
  fake.api.hasWebhook = true;
  await expect(telegram.receive(inbox, signal)).rejects.toMatchObject({
    kind: 'misconfigured',
    message: expect.stringContaining('has a webhook'),
  });
});

test('a second poller is named in a warning', async () => {
  const stopping = new AbortController();
  const both = [telegram, connect()].map((each) => each.receive(inbox, stopping.signal));
  await eventually(() => expect(log).toContain('A second program is polling this Telegram bot'));
  stopping.abort();
  await Promise.allSettled(both);
});

test('a screenshot too tall for a photo goes as a file, and an old upload is replaced where it cannot be deleted', async () => {
  const user = fake.addUser('ana');
  const bytes = Buffer.from('89504e470d0a1a0a0000000d494844520000050000004000', 'hex');
  const [id] = await telegram.upload(
    user,
    [{ name: 'page.png', type: 'image/png', bytes, caption: 'Home' }],
    OPTIONS,
  );
  expect(fake.requests.map(({ method }) => method)).toEqual(['sendPhoto', 'sendDocument']);
  expect(fake.messages(user.chat)).toMatchObject([{ text: 'Home', files: [{ name: 'page.png', bytes }] }]);

  fake.api.chats.get(user.chat).isOld = true;
  await telegram.removeUpload(user.chat, id);
  expect(fake.messages(user.chat)).toMatchObject([{ text: 'Erased', files: [{ name: 'erased.png' }] }]);
});

test('the search for a lost card finds it, and touches no card that is on record', async () => {
  const [ana, bo] = [fake.addUser('ana'), fake.addUser('bo')];
  const post = async ({ chat }) => ({ chat, message: await telegram.send({ chat }, cards.plan, OPTIONS) });
  const [older, lost, elsewhere, repeated] = [
    await post(ana),
    await post(ana),
    await post(bo),
    await post(ana),
  ];
  expect(await telegram.findCopies(repeated, 'Gate k3f9aaaa', [older, elsewhere, repeated])).toEqual([
    lost.message,
  ]);
  expect(fake.requests.filter(({ kind }) => kind === 'edit')).toHaveLength(1);
});

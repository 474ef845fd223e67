import { fakeDiscord } from '@holdpoint/testing/discord';
import { cardOf, platformFor, sending } from './discord.fixture';

const APPROVE = { buttons: [[{ label: 'Approve', data: 'approve:g1' }]] };
let fake, platform, chat;

beforeEach(async () => {
  fake = await fakeDiscord();
  ({ platform } = platformFor(fake));
  chat = fake.addChannel();
});
afterEach(async () => {
  await fake.stop();
  expect(fake.violations).toEqual([]);
});

const failureOf = (call) =>
  call.then(
    () => Promise.reject(new Error('The call worked.')),
    (failure) => failure,
  );
const send = (card = cardOf('Hello'), options = sending()) => platform.send({ chat }, card, options);

it('takes the buttons away when a card is edited to have none', async () => {
  const id = await send(cardOf('Waiting', APPROVE));
  expect(fake.messages(chat)).toMatchObject([{ id, text: 'Waiting', buttons: APPROVE.buttons[0], edits: 0 }]);
  await platform.edit(chat, id, cardOf('Approved'));
  expect(fake.messages(chat)).toMatchObject([{ id, text: 'Approved', buttons: [] }]);
});

it('posts a reply and its files as plain messages where it may not read the history', async () => {
  chat = fake.channels.add({ hidesHistory: true });
  const replyTo = await send();
  await send(cardOf('Still waiting'), { ...sending(), replyTo });
  const file = { name: 'all.txt', type: 'text/plain', bytes: Buffer.from('all'), caption: 'All of it' };
  await platform.upload({ chat }, [file], { ...sending(), replyTo });
  expect(fake.messages(chat)).toMatchObject([
    {},
    { text: 'Still waiting' },
    { files: [{ name: 'all.txt' }] },
  ]);
});

it('posts one card when a send is repeated after its answer was lost', async () => {
  const options = sending();
  fake.faults.next({ kind: 'send', chat }, { type: 'drop', when: 'after' });
  expect(await failureOf(send(cardOf('Waiting'), options))).toMatchObject({ kind: 'outage' });
  const id = await send(cardOf('Waiting'), options);
  expect(fake.messages(chat)).toMatchObject([{ id }]);
});

it('finds the copy that a much later repeat leaves, and no message that only names the gate', async () => {
  const marked = (mark, more = {}) => ({
    ...cardOf('', { ...APPROVE, link: { label: 'Open', url: 'https://holdpoint.test' }, ...more }),
    blocks: [
      { type: 'code', text: '-# Gate g1' },
      { type: 'text', lines: [[{ text: mark, style: 'faint' }]] },
    ],
  });
  const options = sending();
  const copy = await send(marked('Gate g1'), options);
  await send(marked('Gate g2'));
  await send(marked('Gate g1', { buttons: [] }));
  const known = { chat, message: await send(marked('Gate g1')) };
  fake.clock.skip(10 * 60_000);
  const sent = { chat, message: await send(marked('Gate g1'), options) };
  expect(await platform.findCopies(sent, 'Gate g1', [known])).toEqual([copy]);
  fake.failIn(chat, 50001);
  expect(await platform.findCopies(sent, 'Gate g1', [])).toEqual([]);
});

it('sends what is not urgent without a push, and a reply even if its message is gone', async () => {
  await send(cardOf('Receipt'), sending({ isUrgent: false, replyTo: fake.clock.snowflake() }));
  await send();
  expect(fake.requests.map(({ body }) => body.flags)).toEqual([4096 + 4, 4]);
});

it('uploads files with literal captions, however long, and removes them', async () => {
  const files = Array.from({ length: 10 }, (_, at) => ({
    name: `shot-${at}.png`,
    type: 'image/png',
    bytes: Buffer.from([0x89, 0x50, 13, 10, at]),
    caption: `@everyone ${'*'.repeat(190)}`,
  }));
  const [id] = await platform.upload({ chat }, files, sending());
  const [message] = fake.messages(chat);
  expect(message.files).toEqual(files.map(({ name, bytes }) => ({ name, bytes })));
  expect(message).toMatchObject({ text: expect.stringContaining(files[0].caption), live: [] });
  await platform.removeUpload(chat, id);
  expect(fake.messages(chat)).toEqual([]);
});

it("opens a person's private chat, and says how to link", async () => {
  const user = fake.addUser('ana');
  expect(await platform.privateChat(user.id)).toBe(user.chat);
  expect(await platform.describeBot('C0DE')).toEqual({
    name: 'holdpoint',
    say: '/link C0DE',
    url: `https://discord.com/users/${fake.application.bot.id}`,
  });
});

describe('a failed call', () => {
  it.each([
    [{ type: 'server_error' }, 'outage'],
    [{ type: 'drop', when: 'before' }, 'outage'],
    [{ type: 'refuse' }, 'refused'],
    [{ type: 'rate_limit', retryAfterSeconds: 2 }, 'rate_limited'],
  ])('is tried once after %j, and reported as %s', async (fault, kind) => {
    fake.faults.next({ kind: 'send', chat }, fault);
    const failure = await failureOf(send());
    expect(failure.kind).toBe(kind);
    if (kind === 'rate_limited') expect(failure.more.retryAfterMs).toBeGreaterThanOrEqual(2000);
    expect(fake.requests).toHaveLength(1);
  });

  it.each([
    [50007, 'unreachable', /blocked/],
    [50278, 'unreachable', /shares no Discord server/],
    [50001, 'unreachable', /View Channel/],
    [50013, 'unreachable', /Send Messages/],
    [50083, 'unreachable', /archived/],
    [50008, 'unreachable', /text channel/],
    [40058, 'unreachable', /forum.*text channel/],
    [10003, 'unreachable', /no such channel/],
    [10008, 'gone', /deleted/],
    [30046, 'rate_limited', /limiting/],
    [40003, 'rate_limited', /limiting/],
  ])('with error %i is %s, and names the cause', async (code, kind, cause) => {
    const id = await send();
    fake.failIn(chat, code);
    const failure = await failureOf(platform.edit(chat, id, cardOf('Approved')));
    expect(failure).toMatchObject({ kind, message: expect.stringMatching(cause) });
  });

  it('names a wrong token every time, and holds neither it nor the card', async () => {
    ({ platform } = platformFor(fake, { HOLDPOINT_DISCORD_TOKEN: 'wrong.s3cret' }));
    for (const failure of [await failureOf(send()), await failureOf(send())]) {
      expect(failure).toMatchObject({
        kind: 'misconfigured',
        message: expect.stringMatching(/DISCORD_TOKEN/),
      });
      expect(JSON.stringify([failure, failure.stack, failure.cause])).not.toMatch(/s3cret|Hello/);
    }
  });

  it("names a channel's name given for its id, and an address that is not the API's", async () => {
    chat = '#ops';
    expect((await failureOf(send())).message).toMatch(/Copy Channel ID/);
    const url = fake.env.HOLDPOINT_DISCORD_API_URL.replace('/api', '');
    ({ platform } = platformFor(fake, { HOLDPOINT_DISCORD_API_URL: url }));
    expect((await failureOf(platform.describeBot('C0DE'))).message).toMatch(/HOLDPOINT_DISCORD_API_URL/);
    expect(fake.violations.splice(0)).toEqual([expect.stringContaining('no such route')]);
  });
});

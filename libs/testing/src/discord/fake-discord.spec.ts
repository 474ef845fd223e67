import { fakeDiscord } from './fake-discord';
import { readMarkdown } from './markdown';

const QUIET = { allowed_mentions: { parse: [] } };
const HELLO = { content: 'Hello', ...QUIET };
const row = (...ids) => ({
  type: 1,
  components: ids.map((custom_id) => ({ type: 2, style: 1, label: 'Go', custom_id })),
});
let fake, chat;

beforeEach(async () => {
  fake = await fakeDiscord();
  chat = fake.addChannel();
});
afterEach(() => fake.stop());

async function call(method, path, body) {
  const response = await fetch(`${fake.env.HOLDPOINT_DISCORD_API_URL}/v10${path}`, {
    method,
    headers: { authorization: `Bot ${fake.token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  return { status: response.status, ...JSON.parse((await response.text()) || '{}') };
}
const send = (body) => call('POST', `/channels/${chat}/messages`, body);

it.each([
  ['2,001 characters', { content: 'x'.repeat(2001) }],
  ['half a surrogate pair', { content: '\ud83d' }],
  ['nothing in it', { content: ' ' }],
  ['6,002 characters in embeds', { embeds: Array(2).fill({ description: 'x'.repeat(3001) }) }],
  ['one custom_id twice', { components: [row('a'), row('a')] }],
  ['a custom_id of 101 characters', { components: [row('x'.repeat(101))] }],
  ['six buttons in a row', { components: [row(...'abcdef')] }],
  ['six rows', { components: [...'abcdef'].map((id) => row(id)) }],
  ['a nonce of 26 characters', { nonce: 'x'.repeat(26) }],
  ['no allowed_mentions', { allowed_mentions: undefined }],
  ['mentions allowed', { allowed_mentions: { parse: ['everyone'] } }],
])('refuses a send and an edit with %s, as violations', async (_, fields) => {
  const { id } = await send(HELLO);
  expect(await send({ ...HELLO, ...fields })).toMatchObject({ status: 400 });
  expect(await call('PATCH', `/channels/${chat}/messages/${id}`, { ...HELLO, ...fields })).toMatchObject({
    status: 400,
  });
  expect(fake.violations).toHaveLength(2);
  expect(fake.messages(chat)).toMatchObject([{ text: 'Hello', edits: 0 }]);
});

(process.env.HOLDPOINT_SPECS ? it : it.skip)("refuses what only Discord's OpenAPI file forbids", async () => {
  await send({ ...HELLO, tts: 'loud' });
  expect(fake.violations).toEqual([expect.stringMatching(/OpenAPI.*tts/)]);
});

it('counts code points, and keeps the buttons that an edit leaves out', async () => {
  const { id } = await send({ ...HELLO, content: '😀'.repeat(2000), components: [row('a')] });
  await call('PATCH', `/channels/${chat}/messages/${id}`, HELLO);
  expect(fake.messages(chat)).toMatchObject([{ text: 'Hello', buttons: [{ data: 'a' }] }]);
});

it('remembers an enforced nonce for a few minutes only', async () => {
  const body = { ...HELLO, nonce: 'n', enforce_nonce: true };
  const { id } = await send(body);
  expect((await send(body)).id).toBe(id);
  fake.clock.skip(10 * 60_000);
  expect((await send(body)).id).not.toBe(id);
});

it('limits a channel to 5 sends at once, and the bot to 50 calls', async () => {
  jest.spyOn(fake.clock, 'nowMs', 'get').mockReturnValue(Date.now());
  const replies = [];
  while (replies.length < 51) replies.push(await send(HELLO));
  expect(fake.messages(chat)).toHaveLength(5);
  expect(replies.slice(49)).toMatchObject([
    { status: 429, retry_after: 1, global: false },
    { status: 429, global: true },
  ]);
});

it('takes one acknowledgement within 3 seconds, and answers after it for 15 minutes', async () => {
  const [first, late] = [1, 2].map(() => fake.interactions.begin({ type: 2, user: '1', chat }));
  const acknowledge = ({ id, token }) => call('POST', `/interactions/${id}/${token}/callback`, { type: 5 });
  const followUp = () => call('POST', `/webhooks/${fake.application.id}/${first.token}`, HELLO);
  expect(await followUp()).toMatchObject({ code: 10015 });
  expect(await acknowledge(first)).toEqual({ status: 204 });
  expect(await acknowledge(first)).toMatchObject({ code: 40060 });
  fake.clock.skip(3_001);
  expect(await acknowledge(late)).toMatchObject({ code: 10062 });
  expect(await followUp()).toMatchObject({ status: 200 });
  fake.clock.skip(15 * 60_000);
  expect(await followUp()).toMatchObject({ code: 50027 });
});

it.each([
  ['**a** _b_ ~~c~~ ||d||', 'a b c ', []],
  ['# a\n> b\n-# c\n1. d', 'a\nb\nc\nd', []],
  ['[a](https://a.test) https://b.test', 'a https://b.test', ['https://a.test', 'https://b.test']],
  ['@everyone <@1> :tada:', '@everyone <@1> :tada:', ['@everyone', '<@1>', ':tada:']],
  ['```\na``` @here ```', 'a @here ```', ['@here']],
  ['\\@here `<@1>` https\\://a.test', '@here <@1> https://a.test', []],
])('shows %j as a client would', (source, text, live) => {
  expect(readMarkdown(source)).toEqual({ text, live });
});

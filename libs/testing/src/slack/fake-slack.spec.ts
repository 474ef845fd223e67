import { once } from 'node:events';
import { WebSocket } from 'ws';
import { eventually } from '../eventually';
import { fakeSlack } from './fake-slack';

let fake, ada;
async function start(options) {
  await fake?.stop();
  fake = await fakeSlack(options);
  ada = fake.addUser('ada');
}
beforeEach(() => start());
afterAll(() => fake.stop());

async function call(method, fields = {}, token = fake.env.HOLDPOINT_SLACK_BOT_TOKEN) {
  const form = Object.entries(fields).map(([key, value]) => [
    key,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  const response = await fetch(`${fake.env.HOLDPOINT_SLACK_API_URL}${method}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: new URLSearchParams(form),
  });
  return {
    status: response.status,
    retryAfter: response.headers.get('retry-after'),
    ...(await response.json()),
  };
}

async function connect() {
  const { url } = await call('apps.connections.open', {}, fake.env.HOLDPOINT_SLACK_APP_TOKEN);
  const socket = new WebSocket(url);
  const frames = [];
  socket.on('message', (data) => frames.push(JSON.parse(data)));
  await once(socket, 'open');
  const frame = (index) => eventually(() => (expect(frames[index]).toBeDefined(), frames[index]));
  return { socket, url, frame };
}

const plain = (text) => ({ type: 'plain_text', text });
const section = (text) => ({ type: 'section', text: plain(text) });
const button = (label, more) => ({ type: 'button', text: plain(label), action_id: 'a', value: 'v', ...more });
const actions = (...elements) => ({ type: 'actions', elements });
const post = (blocks, more) => call('chat.postMessage', { channel: ada.chat, text: 'x', blocks, ...more });

it.each([
  ['a long section', [section('a'.repeat(3001))], 'invalid_blocks'],
  ['a section that is long once escaped', [section('&'.repeat(601))], 'invalid_blocks'],
  ['an empty section', [section('')], 'invalid_blocks'],
  ['half a surrogate pair', [section('a\ud83d')], 'invalid_blocks'],
  ['51 blocks', Array(51).fill(section('a')), 'invalid_blocks'],
  ['a long label', [actions(button('a'.repeat(76)))], 'invalid_blocks'],
  ['a repeated action_id', [actions(button('a'), button('b'))], 'invalid_blocks'],
  ['an unknown field', [actions(button('a', { colour: 'red' }))], 'invalid_blocks'],
  ['too much in all', Array(4).fill(section('a'.repeat(3000))), 'msg_blocks_too_long'],
])('refuses %s with HTTP 200, as a violation', async (_, blocks, error) => {
  expect(await post(blocks)).toMatchObject({ status: 200, ok: false, error });
  expect(fake.violations).toHaveLength(1);
  expect(fake.messages(ada.chat)).toEqual([]);
});

it('takes text in a post that it refuses in an update', async () => {
  const fields = { text: 'a'.repeat(4001), blocks: [section('a'.repeat(3000))] };
  const { ts } = await post([], fields);
  expect((await call('chat.update', { channel: ada.chat, ts, ...fields })).error).toBe('msg_too_long');
});

it('brings markup, mentions, links and previews to life', async () => {
  const text = { type: 'mrkdwn', text: '*a* :x: <!here> https://x.test &lt;b&gt;' };
  await post([{ type: 'section', text }], { text: '<!channel>' });
  expect(fake.messages(ada.chat)[0]).toMatchObject({
    text: 'a 🙂 !here https://x.test <b>',
    live: ['@channel', 'https://x.test', '@here', 'preview of https://x.test'],
  });
});

it('checks each token and each scope', async () => {
  await start({ scopes: ['commands'] });
  expect((await call('auth.test', {}, 'xoxb-other')).error).toBe('invalid_auth');
  expect((await call('apps.connections.open')).error).toBe('not_allowed_token_type');
  expect(await post([])).toMatchObject({ error: 'missing_scope', needed: 'chat:write' });
});

it('limits posts in one chat, and on request each method’s calls', async () => {
  await start({ hasTiers: true });
  const burst = (length, send) => Promise.all(Array.from({ length }, send));
  const limited = expect.objectContaining({ status: 429, retryAfter: expect.stringMatching(/^\d+$/) });
  expect(await burst(20, () => post([]))).toContainEqual(limited);
  expect((await post([], { channel: fake.addChannel() })).ok).toBe(true);
  expect(await burst(60, () => call('chat.update'))).toContainEqual(limited);
});

it('shares no file whose bytes did not come', async () => {
  const { file_id: id, upload_url: url } = await call('files.getUploadURLExternal', {
    filename: 'a',
    length: 3,
  });
  expect((await fetch(url, { method: 'POST', body: 'ab' })).status).toBe(400);
  const shared = await call('files.completeUploadExternal', { files: [{ id }], channel_id: ada.chat });
  expect(shared.error).toBe('file_not_found');
});

it('takes a trigger once, a response URL five times and an acknowledgement once', async () => {
  const { socket, frame } = await connect();
  await fake.say(ada, '/approvals');
  const { payload, envelope_id } = await frame(1);

  const view = { type: 'modal', title: plain('T'), submit: plain('S'), blocks: [] };
  const open = () => call('views.open', { trigger_id: payload.trigger_id, view });
  expect([(await open()).error, (await open()).error]).toEqual([undefined, 'exchanged_trigger_id']);
  for (let use = 0; use < 6; use++)
    await fetch(payload.response_url, { method: 'POST', body: '{"text":"a"}' });
  expect(fake.answers(ada)).toHaveLength(5);
  socket.send(JSON.stringify({ envelope_id }));
  socket.send(JSON.stringify({ envelope_id }));
  await eventually(() => expect(fake.violations.at(-1)).toContain('acknowledged twice'));
});

it('after three seconds, sends an event again and no longer takes a trigger', async () => {
  const { frame } = await connect();
  await fake.say(ada, '/approvals');
  await fake.say(ada, 'yes');
  expect(await frame(3)).toMatchObject({ retry_attempt: 1, payload: (await frame(2)).payload });
  expect(fake.unacknowledged.map(({ type }) => type)).toEqual(['slash_commands', 'events_api']);
  const view = { type: 'modal', title: plain('T'), submit: plain('S'), blocks: [] };
  const { trigger_id } = (await frame(1)).payload;
  expect((await call('views.open', { trigger_id, view })).error).toBe('expired_trigger_id');
});

it('counts connections, answers pings, and takes an address once', async () => {
  const [{ socket, url }, second] = [await connect(), await connect()];
  expect(await second.frame(0)).toEqual({ type: 'hello', num_connections: 2 });
  socket.ping();
  await once(socket, 'pong');
  await expect(once(new WebSocket(url), 'open')).rejects.toThrow('401');
});

import { closingCard } from '@holdpoint/cards';
import { readSettings } from '@holdpoint/service';
import { aDecision, aGate, sampleCards } from '@holdpoint/testing/chat';
import { FakePushService } from '@holdpoint/testing/push';
import { Push } from './push';
import { PushSettings } from './settings';

const OPTIONS = { key: 'k', path: '/tasks/t/gates/g', isUrgent: true };
const CARD = { summary: 'Approval needed · coder asks to run a command: a · b', tone: 'waiting' };
let service;
beforeEach(async () => (service = await FakePushService.start()));
afterEach(() => {
  service.stop();
  expect(service.violations).toEqual([]);
});

const pushWith = (env = {}) =>
  new Push(
    readSettings({ ...service.env, HOLDPOINT_PUBLIC_URL: 'https://holdpoint.test', ...env }, PushSettings)[0],
  );

async function subscribed() {
  const push = pushWith();
  const device = service.subscribe(push.devices.publicKey);
  return { push, device, to: { chat: 'd1', address: await push.devices.admit('d1', device.subscription) } };
}

test('every kind of card is decrypted as its summary, and so is the longest', async () => {
  const { push, device, to } = await subscribed();
  const cards = [...Object.values(sampleCards(push)), { summary: '語'.repeat(200), tone: 'neutral' }];
  for (const card of cards) await push.send(to, card, OPTIONS);
  expect(
    device.messages.map(({ title, body }) => (title === 'Holdpoint' ? body : `${title} · ${body}`)),
  ).toEqual(cards.map(({ summary }) => summary));
});

test('a withdrawal has the topic of its card, and none of the request or the note', async () => {
  const { push, device, to } = await subscribed();
  const ask = { kind: 'plan', text: 'hunter2' };
  const gate = aGate({ ask, status: 'approved', decision: aDecision({ note: 'hunter2' }) });
  await push.send(to, CARD, OPTIONS);
  await push.withdraw(to, closingCard(gate.id, gate), OPTIONS);
  await push.send(to, CARD, { ...OPTIONS, path: '/tasks/t/gates/other' });

  const [card, withdrawal, other] = device.messages;
  expect(card).toMatchObject({
    title: 'Approval needed',
    body: 'coder asks to run a command: a · b',
    urgency: 'high',
  });
  expect(withdrawal).toEqual({
    title: '✅ Approved by admin via the CLI',
    body: 'Gate k3f9aaaa of coder',
    path: OPTIONS.path,
    isOver: true,
    topic: card.topic,
    urgency: 'normal',
  });
  expect(other.topic).not.toBe(card.topic);
});

test.each([
  [[410], 'unreachable', { isForGood: true }],
  [[404], 'unreachable', { isForGood: true }],
  [[403], 'unreachable', {}],
  [[307, { location: '/elsewhere' }], 'unreachable', {}],
  [[429, { 'retry-after': '7' }], 'rate_limited', { retryAfterMs: 7000 }],
  [[429, { 'retry-after': '99999999' }], 'rate_limited', { retryAfterMs: 3_600_000 }],
  [[503, { 'retry-after': 'soon' }], 'outage', {}],
])('the answer %j is %s, after one request', async (answer, kind, more) => {
  const { push, device, to } = await subscribed();
  device.failure = answer;
  const failure = await push.send(to, CARD, OPTIONS).catch((error) => error);
  expect([failure.kind, failure.more, service.requests]).toEqual([kind, more, 1]);
});

test('the address guard is passed when a device is added, and again at each push', async () => {
  const { device, to } = await subscribed();
  const strict = pushWith({ HOLDPOINT_PUSH_ALLOW_CIDRS: '', HOLDPOINT_WEBHOOK_ALLOW_CIDRS: '127.0.0.1' });
  const why = 'leads to a loopback address; the operator can allow its range with HOLDPOINT_PUSH_ALLOW_CIDRS';
  await expect(strict.devices.admit('d2', device.subscription)).rejects.toThrow(why);
  await expect(strict.send(to, CARD, OPTIONS)).rejects.toThrow(why);
  expect(service.requests).toBe(0);
});

test('a key that is no point of the curve is refused', async () => {
  const { push, device } = await subscribed();
  const keys = { ...device.subscription.keys, p256dh: Buffer.alloc(65, 4).toString('base64url') };
  await expect(push.devices.admit('d2', { ...device.subscription, keys })).rejects.toThrow('P-256');
});

test('a stored address opens only for its own device, and under its own key', async () => {
  const { push, to } = await subscribed();
  const other = pushWith({ HOLDPOINT_PUSH_KEY: 'k'.repeat(32) });
  expect(Buffer.from(to.address, 'base64').toString('latin1')).not.toContain('127.0.0.1');
  await expect(other.send(to, CARD, OPTIONS)).rejects.toThrow('another HOLDPOINT_PUSH_KEY');
  await expect(push.send({ ...to, chat: 'd2' }, CARD, OPTIONS)).rejects.toMatchObject({
    kind: 'unreachable',
  });
  expect(service.requests).toBe(0);
});

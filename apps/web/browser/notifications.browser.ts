import { eventually, tempFolder } from '@holdpoint/testing';
import { FakePushService } from '@holdpoint/testing/push';
import { button, pathOf, PHONE, shell, shows, sharedApp } from './app.fixture';

const PAGE = '/settings/notifications';
let service;
const app = sharedApp(async () => (service = await FakePushService.start()).env);
afterAll(() => service.stop());

/**
 * Chromium subscribes only at Google's push service. So here it subscribes at the fake, and what that has decrypted is
 * handed to the real service worker through the debugging protocol.
 */
async function phoneOf(who) {
  const page = await app.visit('/', { who, viewport: PHONE, permissions: ['notifications'] });
  const phone = { page, device: undefined };
  await page.exposeFunction('atService', (action, key) => {
    if (action === 'subscribe') phone.device = service.subscribe(key);
    if (action === 'unsubscribe') phone.device = void phone.device.unsubscribe();
    return phone.device?.subscription;
  });
  await page.addInitScript(() => {
    const wrapped = (json) =>
      json ? { ...json, toJSON: () => json, unsubscribe: () => window.atService('unsubscribe') } : null;
    PushManager.prototype.getSubscription = () => window.atService('get').then(wrapped);
    PushManager.prototype.subscribe = (options) =>
      window.atService('subscribe', options.applicationServerKey).then(wrapped);
  });
  const devtools = await page.context().newCDPSession(page);
  let registrationId;
  devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
    registrationId = registrations[0]?.registrationId ?? registrationId;
  });
  await devtools.send('ServiceWorker.enable');
  await page.goto(PAGE);
  await button(page, 'Get pushes on this device').click();
  await page.getByText('this device', { exact: true }).waitFor();

  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, data, silent }) => [
        title,
        data,
        silent,
      ]),
    );
  return Object.assign(phone, {
    async deliver(gate, count) {
      const data = JSON.stringify(await phone.device.gets(gate, count));
      await devtools.send('ServiceWorker.deliverPushMessage', { origin: app.url, registrationId, data });
    },
    shows: (...expected) => eventually(async () => expect((await shown()).sort()).toEqual(expected.sort())),
  });
}

test('Chromium finds nothing in the way of installing the inbox', async () => {
  const context = await app.withProfile(tempFolder());
  const page = await context.newPage();
  await page.goto(app.url);
  const devtools = await context.newCDPSession(page);
  expect(await devtools.send('Page.getAppManifest')).toMatchObject({
    errors: [],
    data: expect.stringContaining('standalone'),
  });
  expect(await devtools.send('Page.getInstallabilityErrors')).toEqual({ installabilityErrors: [] });
});

test('a push is shown until its gate settles, and all that have settled share one silent line', async () => {
  const who = await app.person('ana', 'approver');
  const phone = await phoneOf(who);
  const open = (key) => app.open(shell('make test'), { task: { key, owner: 'ana' } });
  const [first, second] = [await open('first'), await open('second')];
  const waiting = (gate) => ['Approval needed', pathOf(gate), false];
  for (const gate of [first, second]) await phone.deliver(gate, 1);
  await phone.shows(waiting(first), waiting(second));

  await app.admin.decideGate(first.id, { verdict: 'approve' });
  await phone.deliver(first, 2);
  await phone.shows(waiting(second), ['✅ Approved by admin via the API', pathOf(first), true]);

  const [worker] = phone.page.context().serviceWorkers();
  await worker.evaluate(async (tag) => {
    const [notification] = await self.registration.getNotifications({ tag });
    // Only a real tap may keep the worker alive or take the focus.
    const tap = Object.assign(new NotificationEvent('notificationclick', { notification }), {
      waitUntil: (work) => work.catch(() => null),
    });
    self.dispatchEvent(tap);
  }, pathOf(second));
  await phone.page.waitForURL(pathOf(second));
  await button(phone.page, 'Reject').click();
  await phone.deliver(second, 2);
  await phone.shows(['❌ Rejected by ana via the web', pathOf(second), true]);
});

test('a subscription that the browser has lost is made again, and signing out ends it', async () => {
  const who = await app.person('ben', 'approver');
  const phone = await phoneOf(who);
  const devices = async () => (await who.getNotifications()).devices.map(({ id }) => id);
  const [lost] = await devices();
  phone.device = undefined;
  await phone.page.reload();
  await eventually(async () => expect(await devices()).toEqual([expect.not.stringMatching(lost)]));
  await phone.page.reload();
  await button(phone.page, 'Send a test').click();
  await shows(phone.page, 'Sent.');
  expect(phone.device.messages).toMatchObject([{ body: expect.stringContaining('the test') }]);

  await button(phone.page, 'Sign out').click();
  await shows(phone.page, 'Sign in to Holdpoint');
  expect([await devices(), phone.device]).toEqual([[], undefined]);
});

test('a person chooses their surfaces, and is told what keeps one from reaching them', async () => {
  const who = await app.person('cy', 'approver');
  const page = await app.visit(PAGE, { who, permissions: [] });
  await shows(page.getByRole('group', { name: 'Email' }), 'HOLDPOINT_SMTP_URL');
  await page.getByRole('checkbox', { name: 'Email' }).click();
  await page.getByRole('radio', { name: 'All that I may decide' }).click();
  await eventually(async () =>
    expect(await who.getNotifications()).toMatchObject({
      gates: 'all',
      surfaces: [{ isOn: false }, { isOn: true }],
    }),
  );
  await button(page, 'Get pushes on this device').click();
  await shows(page, 'Your browser blocks notifications');
});

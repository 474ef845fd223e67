import { eventually } from '@holdpoint/testing';
import { button, row, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

test('a gate appears and settles with no reload, and moves neither the others nor the selection', async () => {
  const page = await app.visit('/');
  await shows(page, 'Nothing is waiting');
  await page.evaluate(() => (window.isSameDocument = true));
  const early = { task: { key: 'early' }, turn: 't' };
  const first = await app.open(shell('make first'), early);
  await app.open(shell('make second'));
  await row(page, 'make second').click();
  const place = await row(page, 'make second').boundingBox();
  await eventually(async () => expect(await page.title()).toBe('(2) Inbox · Holdpoint'));

  await app.open(shell('make third'), early);
  await app.admin.decideGate(first.id, { verdict: 'reject' });
  await shows(row(page, 'make first'), 'Rejected');
  await row(page, 'make third').waitFor();
  expect(await row(page, 'make second').boundingBox()).toEqual(place);
  expect(await page.locator('.pane .command').innerText()).toBe('make second');

  await button(page, 'Clear 1 settled').click();
  expect(await page.locator('.gate-row').count()).toBe(2);
  expect(await page.evaluate(() => window.isSameDocument)).toBe(true);
});

test('it says when the feed is live but the inbox cannot be read', async () => {
  const page = await app.visit('/');
  await shows(page, 'Nothing is waiting');
  await page.route(/\/v1\/gates/, (route) => route.abort());
  await app.open(shell('make unread'));
  await shows(page.getByRole('alert'), 'The inbox could not be read');
  await page.unroute(/\/v1\/gates/);
  await row(page, 'make unread').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('eight tabs share one feed, which outlives the tab that opened it', async () => {
  const first = await app.visit('/');
  const feeds = [];
  first.context().on('request', (request) => request.url().includes('/v1/events') && feeds.push(request));
  const tabs = [];
  for (let opened = 0; opened < 7; opened++) {
    tabs.push(await first.context().newPage());
    await tabs.at(-1).goto('/');
    await shows(tabs.at(-1), 'Nothing is waiting');
  }
  expect(feeds).toHaveLength(0);
  await first.close();
  await app.open(shell('make shared'));
  for (const tab of tabs) await row(tab, 'make shared').waitFor();
  expect(feeds).toHaveLength(1);
});

test('without locks, as on plain HTTP, a tab follows the feed for itself', async () => {
  const page = await app.visit('/');
  await page.addInitScript(() => delete Navigator.prototype.locks);
  await page.reload();
  await shows(page, 'Nothing is waiting');
  await app.open(shell('make alone'));
  await row(page, 'make alone').waitFor();
});

test('a tab out of focus tells of a new gate, once that is switched on', async () => {
  const page = await app.visit('/', { permissions: ['notifications'] });
  await page.evaluate(() => {
    document.hasFocus = () => false;
    window.told = [];
    window.Notification = new Proxy(Notification, {
      construct: (_, [, { body }]) => (window.told.push(body), {}),
    });
  });
  await app.open(shell('make quiet'));
  await row(page, 'make quiet').waitFor();
  await button(page, 'Notify me of new gates').click();
  await page.getByRole('button', { pressed: true }).waitFor();
  await app.open(shell('make loud'));
  await row(page, 'make loud').waitFor();
  expect(await page.evaluate(() => window.told)).toEqual(['Bash: make loud']);
});

test('it says when the server is away, and catches up when it is back', async () => {
  const before = await app.open(shell('make before'));
  const page = await app.visit('/');
  await row(page, 'make before').waitFor();
  await page.route(/\/v1\//, (route) => route.abort());
  await app.stack.server.stop();
  await shows(page.getByRole('alert'), 'Disconnected');
  await app.stack.server.start();
  await app.admin.decideGate(before.id, { verdict: 'approve' });
  await app.open(shell('make meanwhile'));
  await page.unroute(/\/v1\//);
  await row(page, 'make meanwhile').waitFor();
  await page.locator('.gate-row.settled', { hasText: 'make before' }).waitFor();
  expect(await page.getByText('Disconnected').count()).toBe(0);
});

import { gzipSync } from 'node:zlib';
import { LIMITS } from '@holdpoint/contracts';
import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const MOST_ELEMENTS = 1000;

const elementsIn = (page) => page.evaluate(() => document.querySelectorAll('*').length);

test('the inbox loads under 250 KB of gzipped script', async () => {
  await app.open({ kind: 'plan', text: '# A plan' });
  const page = await app.visit('/');
  await shows(page.locator('.markdown'), 'A plan');
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  let bytes = 0;
  for (const url of loaded.filter((name) => name.endsWith('.js'))) {
    bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
  }
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(250_000);
});

const SIZE = LIMITS.bodyBytes - 2000;
test.each([
  ['one long line', shell(`echo ${'harmless '.repeat(SIZE / 9)}; rm the-last-word`)],
  ['many lines', { kind: 'plan', text: `${'- a step\n'.repeat(SIZE / 10)}the-last-word` }],
])('an ask just under the limit, of %s, is drawn lazily and approved only after its end', async (_, ask) => {
  const gate = await app.open(ask);
  const page = await app.visit(pathOf(gate));
  const box = page.getByRole('region', { name: 'The whole ask' });
  await shows(box, /harmless|a step/);
  expect(await box.textContent()).not.toContain('the-last-word');
  expect(await page.locator('button.approve').isDisabled()).toBe(true);
  expect(await page.locator('button.danger').isEnabled()).toBe(true);

  await box.press('End');
  await shows(box, 'last-word');
  expect(await elementsIn(page)).toBeLessThan(MOST_ELEMENTS);
  expect((await page.locator('main').textContent()).length).toBeLessThan(20_000);
  await page.locator('button.approve').click();
  expect((await app.settled(gate)).status).toBe('approved');
});

test('with 5,000 gates pending the page stays small, and the last can be decided', async () => {
  let opened = 0;
  const runner = async () => {
    while (opened < 5000)
      await app.open(shell(`make part-${opened}`), { task: { key: `t${opened++ % 1000}` }, turn: 't' });
  };
  await Promise.all(Array.from({ length: 64 }, runner));
  const page = await app.visit('/');
  await shows(page, '5,000 waiting');
  expect(await elementsIn(page)).toBeLessThan(MOST_ELEMENTS);

  const lists = [];
  page.on('request', (request) => request.url().includes('status=pending') && lists.push(request));
  const last = await app.open(shell('make last'));
  await shows(page, '5,001 waiting');
  await page.locator('.rows').evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await page.locator('.gate-row', { hasText: 'make last' }).click();
  await button(page, 'Approve').click();
  expect((await app.settled(last)).status).toBe('approved');
  await shows(page, '5,000 waiting');
  expect(await elementsIn(page)).toBeLessThan(MOST_ELEMENTS);
  expect(lists).toHaveLength(0);
});

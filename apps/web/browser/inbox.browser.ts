import { eventually } from '@holdpoint/testing';
import { button, DESKTOP, PHONE, press, row, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

test.each([
  ['gets a 503', (route) => route.fulfill({ status: 503, body: '' }), /may not have/],
  [
    'comes second',
    (route, gate) => app.admin.decideGate(gate.id, { verdict: 'approve' }).then(() => route.continue()),
    /changed nothing/,
  ],
])('a decision that %s after you have moved on is told of, by name', async (_, answer, words) => {
  const gate = await app.open(shell('make first'));
  await app.open(shell('make second'));
  const page = await app.visit('/');
  await page.route(/decision$/, async (route) => {
    await shows(page.locator('.command'), 'make second');
    await answer(route, gate);
  });
  await button(page, 'Reject').click();
  await press(page, 'j');
  const notice = page.getByRole('alert').filter({ hasText: 'make first' });
  await shows(notice, words);
  await button(notice, 'Dismiss').click();
  await notice.waitFor({ state: 'detached' });
});

test('each gate keeps its draft', async () => {
  await app.open({ kind: 'question', questions: [{ id: 'q', text: 'Go?', options: [{ label: 'Go' }] }] });
  await app.open(shell('make second'));
  const page = await app.visit('/');
  const note = page.getByLabel('Note');
  await page.getByRole('radio').check();
  await note.fill('Half a thought');
  await press(page, 'Escape', 'j');
  await shows(page.locator('.command'), 'make second');
  expect(await note.inputValue()).toBe('');
  await press(page, 'k');
  expect(await page.getByRole('radio').isChecked()).toBe(true);
  expect(await note.inputValue()).toBe('Half a thought');

  await page.setViewportSize(PHONE);
  await note.waitFor({ state: 'detached' });
  await row(page, 'Go?').click();
  expect(await note.inputValue()).toBe('Half a thought');

  await app.stack.server.stop();
  await shows(page.getByRole('alert'), 'Disconnected').finally(() => app.stack.server.start());
  await page.locator('.connection.live').waitFor();
  expect(await note.inputValue()).toBe('Half a thought');
});

test('Back from a gate far down the list finds the same place and selection', async () => {
  for (let n = 0; n < 30; n++) await app.open(shell(`make part-${n}.`));
  for (const viewport of [DESKTOP, PHONE]) {
    const page = await app.visit('/', { viewport });
    await page.locator('.rows').evaluate((rows) => rows.scrollTo(0, 2000));
    const far = row(page, 'make part-23.');
    await far.waitFor();
    const place = await far.boundingBox();
    await far.click();
    if (viewport === DESKTOP) await press(page, 'o');
    await page.locator('.back').waitFor();
    await page.goBack();
    expect(await far.getAttribute('aria-current')).toBe('true');
    await eventually(async () => expect(await far.boundingBox()).toEqual(place));
  }
});

test('a gate has no buttons past its deadline, even with no connection', async () => {
  await app.open(shell('make soon'), { timeout: { mode: 'expire', seconds: 600 } });
  const page = await app.visit('/');
  await button(page, 'Approve').waitFor();
  await page.route(/\/v1\//, (route) => route.abort());
  await page.clock.setFixedTime(Date.now() + 700_000);
  await shows(page, 'Its deadline has passed');
  expect(await page.locator('.choices button').count()).toBe(0);
  expect(await page.locator('main').innerText()).not.toMatch(/Pending|0:00 left/);
});

test("a browser's fast clock takes no buttons away", async () => {
  const gate = await app.open(shell('make soon'), { timeout: { mode: 'expire', seconds: 600 } });
  const page = await app.visit('/');
  await page.clock.setSystemTime(Date.now() + 3_600_000);
  await page.reload();
  await shows(page.locator('.pane'), /\d:\d\d left/);
  await button(page, 'Approve').click();
  expect((await app.settled(gate)).status).toBe('approved');
});

test('an admin is told of stuck gates, and may reject one or reassign many', async () => {
  await app.person('leaver', 'approver');
  const gates = [];
  for (const name of ['one', 'two', 'three']) gates.push(await app.open(shell(`make ${name}`)));
  await app.admin.reassignGates({
    gateIds: gates.map(({ id }) => id),
    approvers: ['leaver'],
    reason: 'Hers',
  });
  const page = await app.visit('/', { permissions: ['notifications'] });
  await row(page, 'make three').waitFor();
  await page.evaluate(() => {
    localStorage.setItem('holdpoint-notify', 'on');
    document.hasFocus = () => false;
    window.told = [];
    window.Notification = new Proxy(Notification, {
      construct: (_, [title]) => (window.told.push(title), {}),
    });
  });
  await app.admin.removePerson('leaver');
  await shows(page, '3 gates are stuck');
  expect(await page.evaluate(() => window.told.at(-1))).toBe('3 gates are stuck');
  await shows(row(page, 'make two'), 'Stuck');
  await shows(page.locator('.pane .callout'), 'It takes an approval from leaver');
  expect(await button(page, 'Approve').count()).toBe(0);
  await button(page, 'Reject').click();
  await shows(page, '2 gates are stuck');

  await button(page.locator('.queue'), 'Reassign').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox', { name: 'Approvers' }).fill('admin');
  await dialog.getByRole('textbox', { name: 'Reason' }).fill('She left');
  await app.admin.decideGate(gates[1].id, { verdict: 'reject' });
  await button(dialog, 'Reassign').click();
  await shows(dialog, '1 gate was reassigned');
  await shows(dialog, /make two.*nothing to reassign/);
  expect(await app.admin.getGate(gates[2].id)).toMatchObject({ stuck: null, status: 'pending' });
});

test("an erased gate's row loses its words and keeps its place, and so does an erased task's heading", async () => {
  const gate = await app.open(shell('make private'), { task: { key: 'refund', title: 'Refund for Zoë' } });
  await app.open(shell('make public'));
  const page = await app.visit('/');
  const list = page.locator('.rows');
  const place = await row(page, 'make public').boundingBox();
  await app.admin.stopTask(gate.task.id);
  await shows(list, 'make private');

  await app.admin.eraseGate(gate.id, { reason: 'She asked' });
  await shows(list, 'This gate was erased');
  expect(await list.innerHTML()).not.toContain('make private');
  await app.admin.eraseTask(gate.task.id, { reason: 'She asked' });
  await shows(list, 'This task was erased');
  expect(await list.innerHTML()).not.toContain('Zoë');
  expect(await row(page, 'make public').boundingBox()).toEqual(place);
});

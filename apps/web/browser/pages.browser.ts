import { eventually } from '@holdpoint/testing';
import { button, row, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const clickTwice = (target) => target.evaluate((it) => (it.click(), it.click()));
const repliesIn = async ({ task }) => (await app.agent.listMessages(task.id, { from: 'person' })).items;

test("a tab follows a change to its person's agents, groups and roles", async () => {
  const other = app.as((await app.admin.addAgent({ name: 'other' })).token);
  const who = await app.person('sam', 'approver');
  await app.person('kim', 'approver');
  await app.admin.saveGroup('ops', { members: ['kim'] });
  await app.open(shell('make lost'));
  const kept = await app.open(shell('make kept'), {}, other);
  await app.admin.reassignGate(kept.id, { approvers: ['ops'], reason: 'Theirs' });
  const page = await app.visit('/', { who });
  await row(page, 'make lost').waitFor();

  await app.admin.changePerson('sam', { agents: ['other'] });
  await page.getByText('make lost').first().waitFor({ state: 'detached' });
  await shows(page, 'Only ops may decide');
  await app.admin.saveGroup('ops', { members: ['kim', 'sam'] });
  await button(page, 'Approve').waitFor();
  await app.admin.changePerson('sam', { roles: ['auditor'], agents: 'all' });
  await page.getByRole('link', { name: 'Audit' }).waitFor();
  await shows(page, 'may read gates, but not decide');
});

test.each([
  ['/tasks', 'table', (page) => page.locator('tr', { hasText: 'Waits on 1 gate' })],
  [
    '/history',
    'table',
    (page) => page.locator('tr', { hasText: 'make live' }).filter({ hasText: 'Pending' }),
  ],
])('%s follows the gates', async (path, ready, waiting) => {
  const task = { key: `live ${path}` };
  await app.admin.decideGate((await app.open(shell('make early'), { task })).id, { verdict: 'reject' });
  const page = await app.visit(path);
  await page.locator(ready).waitFor();
  await page.locator('.connection.live').waitFor();
  const gate = await app.open(shell('make live'), { task });
  await waiting(page).waitFor();
  await app.admin.decideGate(gate.id, { verdict: 'reject' });
  await waiting(page).waitFor({ state: 'detached' });
});

test('so do the charts, with far fewer reads than events', async () => {
  await app.open(shell('make early'));
  const page = await app.visit('/audit');
  await page.locator('.connection.live').waitFor();
  const drawn = () => page.locator('section', { hasText: 'Activity' }).last().textContent();
  await page.locator('.chart').first().waitFor();
  const before = await drawn();
  const reads = [];
  page.on('request', (request) => /\/v1\/gates\?.*since=/.test(request.url()) && reads.push(request));
  await Promise.all(Array.from({ length: 30 }, () => app.open(shell('make more'))));
  await eventually(async () => expect(await drawn()).not.toBe(before));
  expect(reads.length).toBeLessThan(10);
});

test('two clicks with no gap add one agent, and show its token', async () => {
  const page = await app.visit('/settings/agents');
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request));
  await button(page, 'Add agent').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox', { name: /^Name/ }).fill('once');
  await clickTwice(button(dialog, 'Add agent'));
  await dialog.locator('.copyable').first().waitFor();
  expect(posts).toHaveLength(1);
  // The second half of a slower double click lands on what has taken the button's place.
  await button(dialog, 'Done').dispatchEvent('click', { detail: 2 });
  expect(await dialog.isVisible()).toBe(true);
});

test('two clicks with no gap send one reply', async () => {
  const gate = await app.open(shell('make'));
  await app.agent.sendMessage(gate.task.id, { text: 'Staging too?' });
  const page = await app.visit(`/tasks/${gate.task.id}`);
  await page.getByPlaceholder('Reply to the agent').fill('Only once');
  await clickTwice(button(page, 'Reply'));
  await shows(page.locator('.timeline'), 'Only once');
  expect(await repliesIn(gate)).toHaveLength(1);
});

test('an address that is no page says so, with a 404', async () => {
  const page = await app.visit('/');
  for (const path of ['/inbox', '/tasks/a/b']) {
    expect((await page.goto(path)).status()).toBe(404);
    await shows(page, 'There is no such page');
  }
  expect(await (await page.goto('/v1/nothing')).json()).toMatchObject({ code: 'not_found' });
});

test('a used link says who is still signed in', async () => {
  const { path } = await (await app.person('eve', 'approver')).makeSignInLink();
  const first = await app.stranger();
  await first.goto(path);
  await first.locator('.connection.live').waitFor();
  await shows((await app.visit(path)).getByRole('alert'), 'You are still signed in as admin');
});

test('a wrong token gets words for someone in a browser', async () => {
  const page = await app.stranger();
  await page.goto('/');
  await page.getByLabel('Your token').fill('hp_wrong');
  await button(page, 'Sign in').click();
  const words = await page.getByRole('alert').innerText();
  expect(words).toMatch(/token/);
  expect(words).not.toMatch(/HOLDPOINT_|Bearer/);
});

test('every open question stays until it is answered', async () => {
  const gate = await app.open(shell('make'));
  await app.admin.decideGate(gate.id, { verdict: 'reject' });
  const ask = (text) => app.agent.sendMessage(gate.task.id, { text });
  const [first, second] = [await ask('Staging too?'), await ask('Which day?')];
  for (let n = 0; n < 30; n++) {
    const call = await app.open(shell(`make ${n}`), { task: { key: gate.task.key } });
    await app.admin.decideGate(call.id, { verdict: 'reject' });
  }
  const page = await app.visit(`/tasks/${gate.task.id}`);
  for (const { text } of [first, second]) {
    const form = page.locator('form', { hasText: text });
    await form.getByRole('textbox').fill('Yes');
    await button(form, 'Reply').click();
    await form.waitFor({ state: 'detached' });
  }
  expect((await repliesIn(gate)).map(({ replyTo }) => replyTo)).toEqual([first.id, second.id]);
});

test('spaces are not sent, and what is typed while a message is sent stays', async () => {
  const gate = await app.open(shell('make'));
  const page = await app.visit(`/tasks/${gate.task.id}`);
  const field = page.getByLabel('Message');
  await field.pressSequentially('   \n');
  await page.route(/messages$/, async (route) => {
    if (route.request().method() === 'POST') await page.keyboard.type('and then');
    await route.continue();
  });
  await field.fill('First this');
  await field.press('Enter');
  await shows(page.locator('.timeline'), 'First this');
  await eventually(async () => expect(await field.inputValue()).toBe('and then'));
  expect((await repliesIn(gate)).map(({ text }) => text)).toEqual(['First this']);
});

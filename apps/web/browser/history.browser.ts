import { readFileSync } from 'node:fs';
import { execute } from '@holdpoint/testing';
import { button, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

const asks = (page) => page.locator('tbody .summary').allInnerTexts();
async function filtered(page, fields) {
  await page.goto('/history');
  await button(page, 'More filters').click();
  for (const [label, value] of Object.entries(fields))
    await page.getByLabel(label, { exact: label !== 'Labels' }).fill(value);
  await button(page, 'Apply').click();
  await page.waitForURL(/\?/);
  await page.reload();
  await page.locator('table, .empty, [role=alert]').first().waitFor();
}
async function downloaded(page) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);
  return readFileSync(await file.path(), 'utf8');
}

test('"Approved" is the verdict whatever followed, and a quorum is found by, and names, every voter', async () => {
  const ana = await app.person('ana', 'approver');
  const agent = app.as((await app.admin.addAgent({ name: 'payer' })).token);
  await app.admin.savePolicy('payer', {
    interactive: { default: 'manual', rules: [{ tool: 'Bash', ruling: 'manual', quorum: 2 }] },
  });
  const [ran, refused] = [
    await app.open(shell('make ran'), {}, agent),
    await app.open(shell('make refused'), {}, agent),
  ];
  for (const { id } of [ran, refused]) await ana.decideGate(id, { verdict: 'approve' });
  await app.admin.decideGate(ran.id, { verdict: 'approve' });
  await app.admin.decideGate(refused.id, { verdict: 'reject' });
  await agent.claimGate(ran.id, { claimKey: 'k'.repeat(32), ask: shell('make ran') });

  const page = await app.visit('/history?agent=payer');
  await page.getByLabel('Verdict').selectOption({ label: 'Approved' });
  await page.getByText('make refused').waitFor({ state: 'detached' });
  await shows(page.getByRole('row', { name: 'make ran' }), 'ana, admin');
  const csv = await downloaded(page);
  expect(csv.split('\r\n')).toEqual([
    expect.stringMatching(/^\uFEFFid,/),
    expect.stringContaining(ran.id),
    '',
  ]);

  await filtered(page, { 'Decided by': 'Ana', 'Decided since': '2020-01-01' });
  expect(await asks(page)).toEqual([expect.stringContaining('refused'), expect.stringContaining('ran')]);
  await shows(page.getByRole('row', { name: 'make refused' }), /admin.*voted for by ana/);
  await filtered(page, { 'Decided by': 'ana', 'Decided until': '2020-01-01' });
  await shows(page, 'No gate matches');
});

test('"until" takes in its whole minute, and a date alone its whole local day', async () => {
  const { id } = await app.open(shell('make late'));
  await execute(
    app.stack.databaseUrl,
    `UPDATE gate.gates SET requested_at = '2021-03-04T23:59:30+09' WHERE id = '${id}'`,
  );
  const page = await app.visit('/', { timezoneId: 'Asia/Tokyo' });
  const until = (time) => ({ 'Asked until': '2021-03-04', 'Asked until, time': time });
  for (const [fields, count] of [
    [until('23:59'), 1],
    [until('23:58'), 0],
    [{ 'Asked since': '2021-03-04', 'Asked until': '2021-03-04' }, 1],
    [{ 'Asked since': '2021-03-05', 'Asked until': '2021-03-05' }, 0],
  ]) {
    await filtered(page, fields);
    expect(await asks(page)).toHaveLength(count);
  }
});

test('a label is found with either sign, and with commas in its value', async () => {
  await app.open(shell('make wide'), { labels: { env: 'production', regions: 'eu,us' } });
  await app.open(shell('make narrow'), { labels: { env: 'production', regions: 'eu' } });
  const page = await app.visit('/');
  await filtered(page, { Labels: 'env=production\nregions:eu,us' });
  expect(await asks(page)).toEqual([expect.stringContaining('make wide')]);
});

test("a name that is nobody's is said to be so", async () => {
  const page = await app.visit('/history?decidedBy=nobody');
  await shows(page.getByRole('alert'), 'no such person');
  expect(await page.getByText('No gate matches').count()).toBe(0);
});

test('an erased gate is counted as erased in the history, its CSV and the charts', async () => {
  const { id } = await app.open(shell('make private'));
  await app.admin.decideGate(id, { verdict: 'reject' });
  const page = await app.visit('/audit');
  const volume = page.locator('.chart').first();
  const before = await volume.locator('strong').innerText();
  await app.admin.eraseGate(id, { reason: 'Asked to be forgotten' });
  await page.reload();
  expect(await volume.locator('strong').innerText()).toBe(before);
  await shows(volume, '1 erased');

  await page.goto('/history?verdict=reject');
  await page.getByText('1 erased gate').click();
  await shows(page, 'Asked to be forgotten');
  expect(await downloaded(page)).toMatch(new RegExp(`"${id}".*"erased"`));
});

test('the audit page says where receipts are', async () => {
  await shows(await app.visit('/audit'), 'holdpoint audit receipt');
});

test('a search finds gates and tasks, says why it finds nothing, and an erased task leaves its page', async () => {
  const task = { key: 'ticket-7', title: 'Refund for Zoë Müller' };
  const gate = await app.open(shell('refund --to zoe@example.com'), { task });
  await app.admin.sendMessage(gate.task.id, { text: '田中さんに連絡してください' });
  const page = await app.visit('/history');
  const search = async (words) => {
    await page.getByRole('searchbox').fill(words);
    await page.keyboard.press('Enter');
  };

  await search('muller ZOE@example.com');
  await shows(page, 'Found in these tasks');
  expect(await asks(page)).toEqual([expect.stringContaining('refund --to')]);
  await search('&&');
  await shows(page, 'no letter or digit');
  await search('田中');
  await shows(page, 'No gate matches');
  await page.getByRole('link', { name: task.title }).click();
  await shows(page, '田中さん');

  await app.admin.stopTask(gate.task.id);
  await app.admin.eraseTask(gate.task.id, { reason: 'She asked' });
  await shows(page, 'This task was erased');
  expect(await page.title()).not.toContain('Müller');
});

import { readFileSync } from 'node:fs';
import { eventually, execute } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

let telegram;
const app = sharedApp(async () => ({
  ...(telegram = await fakeTelegram()).env,
  HOLDPOINT_COMPARE_EVERY_SECONDS: '1',
}));
afterAll(() => telegram?.stop());

/** Opens a dialog, fills its fields and sends it. */
async function submit(page, label, fields = {}, within = page) {
  await button(within, label).click();
  const dialog = page.getByRole('dialog');
  for (const [name, value] of Object.entries(fields)) {
    const field = dialog.getByLabel(new RegExp(`^${name}`));
    await (value === true ? field.check() : field.fill(value));
  }
  await button(dialog, label).click();
  return dialog;
}

async function tokenIn(dialog) {
  const token = await dialog.locator('.copyable code').innerText();
  await button(dialog, 'Done').click();
  return app.as(token);
}

test('an admin adds people, groups, agents and tokens, and revokes a token', async () => {
  const page = await app.visit('/settings/people');
  const maria = await tokenIn(await submit(page, 'Add person', { Name: 'maria', 'A token': true }));
  await page.getByRole('link', { name: 'Groups' }).click();
  await submit(page, 'Add group', { Name: 'sre', maria: true });
  await page.getByRole('cell', { name: 'sre' }).waitFor();
  expect(await maria.getMe()).toMatchObject({ roles: ['approver'], groups: ['sre'] });

  await page.getByRole('link', { name: 'Agents' }).click();
  const refused = await submit(page, 'Add agent', { Name: 'Not A Slug' });
  await shows(refused.getByRole('alert'), 'lower-case');
  await button(refused, 'Cancel').click();
  const coder = await tokenIn(await submit(page, 'Add agent', { Name: 'coder', Labels: 'env=prod' }));
  expect((await app.open(shell('make'), {}, coder)).labels).toEqual({ env: 'prod' });

  await page.getByRole('link', { name: 'Tokens' }).click();
  const laptop = await tokenIn(await submit(page, 'Issue token', { Name: 'maria', Label: 'laptop' }));
  expect((await laptop.getMe()).name).toBe('maria');
  await submit(page, 'Revoke', {}, page.getByRole('row', { name: 'laptop' }));
  await eventually(() => expect(laptop.getMe()).rejects.toMatchObject({ code: 'unauthenticated' }));
});

test('the policy editor names the line of a fault, tests a draft, saves it and restores a version', async () => {
  await app.admin.addAgent({ name: 'editor' });
  const page = await app.visit('/settings/agents/editor');
  const policyWith = (rule) => `interactive:\n  default: manual\n  rules:\n    - tool: Bash\n      ${rule}\n`;
  const faults = {
    'ruling: alow': /Line 5.*must be one of/,
    'ruling: deny\n      when: args.command ==': /Line 6.*not valid CEL/,
    'ruling: deny\n      ruling: allow': /Line 6.*repeated/,
  };
  for (const [rule, fault] of Object.entries(faults)) {
    await page.getByLabel('The policy, as YAML').fill(policyWith(rule));
    await shows(page.getByRole('alert'), fault);
    expect(await button(page, 'Save').isDisabled()).toBe(true);
  }

  await page.getByLabel('The policy, as YAML').fill(policyWith('ruling: Deny'));
  await page.getByRole('link', { name: 'Groups' }).click();
  await page.getByRole('heading', { name: 'Groups', exact: true }).waitFor();
  await page.goBack();
  expect(await page.getByLabel('The policy, as YAML').inputValue()).toBe(policyWith('ruling: Deny'));
  await page.getByLabel('Command, or arguments').fill('make');
  await button(page, 'Test').click();
  await shows(page, 'Rejected at once');
  expect((await app.admin.getPolicy('editor')).version).toBe(1);

  await submit(page, 'Save');
  await page.getByRole('link', { name: 'Version 2' }).waitFor();
  expect((await app.admin.getPolicy('editor')).interactive.rules).toEqual([{ tool: 'Bash', ruling: 'deny' }]);
  await page.getByRole('link', { name: 'Version 1' }).click();
  await submit(page, 'Restore');
  await shows(page, 'Restored from 1');
  expect((await app.admin.getPolicy('editor')).interactive.rules).toEqual([]);
});

test("the history takes the API's filters, and keeps them in its address", async () => {
  const labels = { team: 'search' };
  const [found] = [
    await app.open(shell('make found'), { labels }),
    await app.open(shell('make waiting'), { labels }),
  ];
  const unlabelled = await app.open(shell('make unlabelled'));
  for (const { id } of [found, unlabelled]) await app.admin.decideGate(id, { verdict: 'reject' });
  const page = await app.visit('/history');
  await page.getByLabel('Status').selectOption('rejected');
  await button(page, 'More filters').click();
  await page.getByLabel('Labels').fill('team:search');
  await page.getByLabel('Asked since', { exact: true }).fill('2020-01-01');
  await button(page, 'Apply').click();
  await page.waitForURL(/label=team/);
  await page.reload();
  await shows(page, 'make found');
  expect(await page.locator('tbody tr').count()).toBe(1);
});

test("the audit page shows the log's state and its figures, and a gate gives its receipt", async () => {
  await app.admin.savePolicy('default', {
    interactive: { default: 'manual', rules: [{ tool: 'Read', ruling: 'allow' }] },
  });
  const gate = await app.open({ kind: 'tool', name: 'Read', args: {} });
  const { items } = await app.admin.listGates();
  const share = Math.round(100 / items.filter(({ decision }) => decision).length);
  const page = await app.visit('/audit');
  await shows(page, 'The log is verified');
  await page.locator('.chart').first().waitFor();
  const [volume, , unattended] = await page.locator('.chart strong').allTextContents();
  expect([volume, unattended]).toEqual([String(items.length), `${share}%`]);

  await page.goto(pathOf(gate));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download proof').click(),
  ]);
  const receipt = JSON.parse(readFileSync(await download.path(), 'utf8'));
  expect(receipt.events.map(({ line }) => JSON.parse(line).subject)).toEqual([gate.id, gate.id]);
});

test('a chat is linked with the code on the page, which is then spent, and its card shows on the gate', async () => {
  const page = await app.visit('/settings/chat');
  await button(page, 'Link a chat account').click();
  await page.getByRole('img', { name: 'A QR code' }).waitFor();
  const [ada, code] = [telegram.addUser('ada'), page.locator('.copyable code')];
  const spent = await code.innerText();
  await telegram.say(ada, spent);
  await shows(page, 'Linked. Cards');
  await submit(page, 'Unlink');
  await shows(page, 'No chat is linked');
  expect(await code.count()).toBe(0);
  await button(page, 'Link a chat account').click();
  expect(await code.innerText()).not.toBe(spent);
  await telegram.say(ada, await code.innerText());
  await shows(page, 'Linked. Cards');

  await page.goto(pathOf(await app.open(shell('make carded'))));
  await shows(page.locator('.facts'), /admin, on telegram delivered/);
});

// Last, because it spoils the log.
test('the audit page raises the alert, with no reload, when a superuser changes a row', async () => {
  const page = await app.visit('/audit');
  await shows(page, 'The log is verified');
  await execute(
    app.stack.databaseUrl,
    `ALTER TABLE gate.events DISABLE TRIGGER ALL;
     UPDATE gate.events SET body = replace(body, 'admin', 'maria') WHERE position = 2`,
  );
  await shows(page, 'The log failed verification');
  await shows(page, 'position 2');
  expect(await page.getByText('The log is verified').count()).toBe(0);
});

test("a gate and a policy lead to the workspace's rules, as they were and as they are", async () => {
  const rule = { tool: 'wire', ruling: 'manual', description: 'Money <b>leaves</b> the company.' };
  await app.admin.applyConfig({ rules: [rule] });
  const gate = await app.open({ kind: 'tool', name: 'wire', args: {} });
  await app.admin.applyConfig({ rules: [{ boundary: 'public_share', ruling: 'deny' }, rule] });
  const page = await app.visit(pathOf(gate));
  await page.getByRole('link', { name: "Rule 1 of the workspace's rules, version 1" }).click();
  await shows(page, 'Version 2 is in force');
  await shows(page, rule.description);

  await page.goto('/settings/agents/default');
  await page.getByLabel('Tool', { exact: true }).fill('wire');
  await button(page, 'Test').click();
  await shows(page, 'Workspace rule 2 matched');
  await page.getByRole('link', { name: '2 rules' }).click();
  await shows(page, 'boundary: public_share');
  await app.admin.applyConfig({ rules: [] });
  await shows(page, 'No workspace rules');
});

import { button, pathOf, PHONE, shell, sharedApp, shows } from './app.fixture';

const app = sharedApp();

let lead;
beforeAll(async () => {
  lead = app.as((await app.admin.addAgent({ name: 'lead' })).token);
  const rules = [{ tool: 'Bash', ruling: 'manual', coordinator: 'lead' }];
  await app.admin.savePolicy('default', { interactive: { default: 'manual', rules } });
});

test("a source task's receipts change in place, and lead to a delegate that waits for a person", async () => {
  const task = await lead.startTask({ key: 'release', title: 'Test, and take staging down' });
  const page = await app.visit(`/tasks/${task.id}`);
  const delegation = { fromAgent: 'lead', fromTask: 'release' };
  const routine = await app.open(shell('npm test'), { delegation });
  const destructive = await app.open(shell('terraform destroy'), { delegation });

  const [receipts, feed] = [page.locator('.receipt'), page.locator('.timeline')];
  await shows(receipts, 'waiting for a person or the coordinator lead');
  await lead.decideGate(routine.id, { verdict: 'approve' });
  for (const place of [receipts, feed]) await shows(place, 'by the coordinator lead');
  expect([await receipts.count(), await feed.getByRole('link').count()]).toEqual([2, 2]);

  await page.setViewportSize(PHONE);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  await receipts.getByRole('link').first().click();
  await page.waitForURL(pathOf(destructive));
  await page.goto(`/tasks/${destructive.task.id}`);
  await shows(page, 'Waiting for a person, on work that agent lead delegated.');
  await page.goto(pathOf(routine));
  await shows(page, 'Approved by the coordinator lead');
});

test("the policy's tester says whether a call is left to its coordinator", async () => {
  const page = await app.visit('/settings/agents/default');
  await page.getByText('Folder, server').click();
  await page.getByLabel('Delegated by').fill('lead');
  for (const [command, words] of [
    ['npm test', 'The coordinator lead may decide it too.'],
    ['git push origin main', 'The coordinator may not decide it'],
  ]) {
    await page.getByLabel('Command, or arguments').fill(command);
    await button(page, 'Test').click();
    await shows(page, words);
  }
});

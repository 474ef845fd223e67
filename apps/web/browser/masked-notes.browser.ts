import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const SECRET = 'use PASSWORD=hunter2hunter2';
const NOTICE = 'Something in your note looked like a secret';

test('a voter is told that their note was masked', async () => {
  const agent = app.as((await app.admin.addAgent({ name: 'payer' })).token);
  await app.person('maria', 'approver');
  await app.admin.savePolicy('payer', {
    interactive: { default: 'manual', rules: [{ tool: 'pay', ruling: 'manual', quorum: 2 }] },
  });
  const page = await app.visit(pathOf(await app.open({ kind: 'tool', name: 'pay', args: {} }, {}, agent)));
  await page.getByRole('textbox', { name: 'Note' }).fill(SECRET);
  await button(page, 'Approve').click();
  await shows(page, NOTICE);
});

test('so is whoever stops or restarts a task, and only then', async () => {
  const page = await app.visit(`/tasks/${(await app.open(shell('make'))).task.id}`);
  for (const [label, note, state] of [
    ['Stop task', SECRET, 'visible'],
    ['Restart', 'go on', 'hidden'],
    ['Stop task', '', 'hidden'],
    ['Restart', SECRET, 'visible'],
  ]) {
    await button(page, label).click();
    await page.getByRole('dialog').getByRole('textbox', { name: 'Note' }).fill(note);
    await button(page.getByRole('dialog'), label).click();
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await page.getByText(NOTICE).waitFor({ state });
  }
});

import { button, pathOf, PHONE, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const refund = (amount) => ({ kind: 'tool', name: 'refund', args: { amount } });

test('a cover who is named on a phone can at once decide a gate that a limit holds', async () => {
  const [ana, ben] = [await app.person('ana', 'approver'), await app.person('ben', 'approver')];
  const limit = { max: 5000, withinSeconds: 86_400, sum: 'args.amount' };
  const rules = [{ tool: 'refund', ruling: 'allow', limit, approvers: ['ana'] }];
  await app.admin.savePolicy('default', { interactive: { default: 'manual', rules } });
  await app.open(refund(4950));
  const bens = await app.visit(pathOf(await app.open(refund(99))), { who: ben });
  await shows(bens, '4,950 of 5,000 used');
  await shows(bens, 'Only ana may decide');

  const anas = await app.visit('/settings/away', { who: ana, viewport: PHONE });
  await button(anas, 'Name a cover').click();
  const dialog = anas.getByRole('dialog');
  await dialog.getByLabel('Cover').fill('benn');
  await dialog.getByLabel('Last day away').fill(new Date(Date.now() + 3 * 86_400_000).toJSON().slice(0, 10));
  await button(dialog, 'Name a cover').click();
  await shows(dialog, 'no person of this workspace');
  await dialog.getByLabel('Cover').fill('Ben');
  await button(dialog, 'Name a cover').click();

  await shows(bens, 'You decide for ana');
  await button(bens, 'Approve').click();
  await shows(bens, 'Approved by ben for ana');

  await button(anas, 'End').click();
  await button(dialog, 'End').click();
  await shows(anas, 'Nobody is away');
});

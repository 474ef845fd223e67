import { button, DESKTOP, pathOf, PHONE, sharedApp, shows } from './app.fixture';

const app = sharedApp();
const refund = (args) => ({ kind: 'tool', name: 'refund', args });
const field = (page, name) => page.getByRole('textbox', { name, exact: true });
const ARGS = {
  amount: 900,
  to: { name: 'Uma', notify: true },
  letter: 'Dear\r\nUma',
  password: 'hunter2hunter2',
};

test.each([DESKTOP, PHONE])(
  'values are edited in place, and the offered call is approved: %j',
  async (viewport) => {
    const gate = await app.open(refund(ARGS));
    const page = await app.visit(pathOf(gate), { viewport });
    await button(page, 'Edit values').click();
    expect(await button(page, 'Approve').count()).toBe(0);
    expect(await field(page, 'password').count()).toBe(0);
    expect(await button(page, 'Offer this instead').isDisabled()).toBe(true);

    await field(page, 'letter').fill('Dear\nMs Uma');
    await field(page, 'amount').fill('1,500');
    await shows(page, 'amount must be a number');
    expect(await button(page, 'Offer this instead').isDisabled()).toBe(true);
    await field(page, 'amount').fill('500');
    await page.getByRole('combobox', { name: 'to.notify' }).selectOption('false');
    await field(page, 'Note').fill('Only the damaged item');
    await shows(page, 'amount: 900 → 500');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
      viewport.width,
    );
    await button(page, 'Offer this instead').click();

    const suggest = { amount: 500, to: { notify: false }, letter: 'Dear\r\nMs Uma' };
    const { decision } = await app.settled(gate);
    expect([decision.suggest, decision.note]).toEqual([suggest, 'Only the damaged item']);
    await shows(page, 'the offer counts as an approval, once');
    const offered = refund({ ...ARGS, ...suggest, to: { name: 'Uma', notify: false } });
    await app.open(offered, {
      task: { key: gate.task.key },
      revises: { gateId: gate.id, ask: refund(ARGS) },
    });
    await page.getByRole('link', { name: /The agent took the offer/ }).click();
    await shows(page, 'It is the call that was offered');
    await shows(page, /Approved by admin via web \(offered on gate/);
  },
);

test('edits outlive a refusal, are shown if someone else decides first, and can be discarded', async () => {
  const gate = await app.open(refund({ memo: 'Late', to: 'uma\u200b' }));
  const page = await app.visit(pathOf(gate));
  await button(page, 'Edit values').click();
  await shows(page, /uma⟨/);
  await field(page, 'memo').fill('PASSWORD=hunter2hunter2');
  await button(page, 'Offer this instead').click();
  await shows(page, 'looks like a secret');
  expect(await field(page, 'memo').inputValue()).toBe('PASSWORD=hunter2hunter2');
  await button(page, 'Discard changes').click();
  await button(page, 'Approve').waitFor();

  await button(page, 'Edit values').click();
  await field(page, 'memo').fill('<b>Lost</b>');
  await app.admin.decideGate(gate.id, { verdict: 'approve' });
  await shows(page, 'What you typed was not sent');
  await shows(page, 'memo: "Late" → "<b>Lost</b>"');
});

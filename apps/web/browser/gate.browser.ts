import { button, pathOf, PHONE, shell, shows, sharedApp } from './app.fixture';
import { startDemo } from './demo.fixture';

const app = sharedApp();
const asking = (...ids) => ({ kind: 'question', questions: ids.map((id) => ({ id, text: `Which ${id}?` })) });
const answer = (page, n) => page.getByRole('textbox', { name: `Your own answer to question ${n}` });

async function openUnder(name, terms, more) {
  const agent = app.as((await app.admin.addAgent({ name })).token);
  await app.admin.savePolicy(name, {
    interactive: { default: 'manual', rules: [{ tool: 'pay', ruling: 'manual', ...terms }] },
  });
  return app.open({ kind: 'tool', name: 'pay', args: {} }, more, agent);
}

test('an answer that was typed travels as the note of a rejection', async () => {
  const gate = await app.open(asking('region'));
  const page = await app.visit(pathOf(gate));
  await answer(page, 1).fill('Neither, ask legal');
  await button(page, 'Reject').click();
  expect((await app.settled(gate)).decision).toMatchObject({ verdict: 'reject', note: 'Neither, ask legal' });
});

test('it asks before it sends some answers without the rest', async () => {
  const gate = await app.open(asking('region', 'size', 'day'));
  const page = await app.visit(pathOf(gate));
  await answer(page, 1).fill('eu');
  await button(page, 'Send answer').click();
  await shows(page.getByRole('dialog'), '2 of 3 questions have no answer');
  await button(page, 'Cancel').click();
  await answer(page, 2).fill('small');
  await button(page, 'Send answer').click();
  await button(page, 'Send anyway').click();
  expect((await app.settled(gate)).decision.answers).toEqual({ region: ['eu'], size: ['small'] });
});

test.each(['image', 'fetch'])('screenshots whose %s fails are tried again, and awaited', async (type) => {
  const demo = await startDemo(app);
  try {
    const page = await app.visit('/');
    let isFailing = true;
    await page.route(/\/v1\/.*images/, (route) =>
      isFailing && route.request().resourceType() === type ? route.abort() : route.continue(),
    );
    await page.goto(pathOf(demo.gates.visual));
    await shows(page, 'Trying again');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
    isFailing = false;
    await button(page, 'Approve').click({ trial: true });
    const widths = await page.locator('.pair img').evaluateAll((all) => all.map((it) => it.naturalWidth));
    expect(widths).toEqual([960, 960]);
  } finally {
    demo.interrupt();
    await demo.ended;
  }
});

test('its barred owner is not offered Approve, and is told why', async () => {
  await app.person('second', 'approver');
  const gate = await openUnder('own', { barOwner: true }, { task: { key: 'own', owner: 'admin' } });
  const page = await app.visit(pathOf(gate));
  await shows(page, "The task's owner may not approve this gate");
  expect(await page.locator('.choices button').allInnerTexts()).toEqual([expect.stringMatching(/^Reject/)]);
});

test('nor is someone who may read an agent but not decide for it', async () => {
  await app.admin.addAgent({ name: 'theirs' });
  const { token } = await app.admin.addPerson({
    name: 'li',
    roles: ['approver', 'auditor'],
    agents: ['theirs'],
  });
  const page = await app.visit(pathOf(await app.open(shell('make'))), { who: app.as(token) });
  await shows(page, 'li may act only for the agents theirs');
  expect(await page.locator('.choices button').count()).toBe(0);
});

test('it shows its owner, and why its quorum is one more', async () => {
  await app.person('third', 'approver');
  const gate = await openUnder(
    'mail',
    { barOwner: true },
    { task: { key: 'mail', owner: 'jo@example.com' } },
  );
  const page = await app.visit(pathOf(gate));
  await shows(page.locator('.facts'), 'jo@example.com');
  await shows(page.locator('.main'), gate.approval.raised);
});

test('it says when a note is dropped because you had already rejected elsewhere', async () => {
  const gate = await app.open(shell('make twice'));
  const page = await app.visit(pathOf(gate));
  await page.route(/decision$/, async (route) => {
    await app.admin.decideGate(gate.id, { verdict: 'reject' });
    await route.continue();
  });
  await page.getByLabel('Note').fill('Use staging');
  await button(page, 'Reject').click();
  await shows(page.getByRole('alert'), 'your note was not passed on');
  await shows(page.getByRole('status', { name: 'How it ended' }), 'Use staging');
});

test('it shows only the votes that count, and every voter at the end', async () => {
  const [gone, ana, bo] = await Promise.all(
    ['gone', 'ana', 'bo'].map((name) => app.person(name, 'approver')),
  );
  const gate = await openUnder('pair', { quorum: 2 });
  await gone.decideGate(gate.id, { verdict: 'approve' });
  const page = await app.visit(pathOf(gate));
  const vote = page.locator('.decide').getByText('Approved by gone');
  await vote.waitFor();
  await app.admin.removePerson('gone');
  await vote.waitFor({ state: 'detached' });
  await ana.decideGate(gate.id, { verdict: 'approve', note: 'Checked the invoice' });
  await bo.decideGate(gate.id, { verdict: 'approve' });
  const ending = await page.getByRole('status', { name: 'How it ended' }).innerText();
  for (const words of [/\bana\b/, /\bbo\b/, /Checked the invoice/]) expect(ending).toMatch(words);
  expect(ending).not.toContain('gone');
});

test("on a phone a plan's wide table scrolls, and its words stay whole", async () => {
  const cells = (text) => `|${` ${text} |`.repeat(7)}\n`;
  const gate = await app.open({
    kind: 'plan',
    text: cells('Environment') + cells('-') + cells('production'),
  });
  const page = await app.visit(pathOf(gate), { viewport: PHONE });
  expect((await page.locator('.markdown td').first().boundingBox()).height).toBeLessThan(40);
  const box = page.getByRole('group', { name: 'Table' });
  expect(await box.evaluate((it) => (it.scrollTo(50, 0), it.scrollLeft))).toBe(50);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
});

test('a gate says that it is open at the terminal too, and when a rejection came too late for that', async () => {
  const agent = app.as((await app.admin.addAgent({ name: 'desk' })).token);
  await app.admin.savePolicy('desk', { terminal: { answers: true } });
  const gate = await app.open(shell('npm test'), { terminal: true }, agent);
  const page = await app.visit(pathOf(gate));
  await shows(page, 'Also at the terminal');
  await button(page, 'Reject').click();
  await app.settled(gate);
  await agent.reportTerminalAnswer(gate.id, { verdict: 'approve', outcome: { result: 'succeeded' } });
  await shows(page, 'Rejected too late');
  await shows(page, 'it had been answered at the terminal: yes, and it succeeded, says agent desk');
});

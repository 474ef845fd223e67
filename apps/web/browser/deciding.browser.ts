import { createHash } from 'node:crypto';
import { Holdpoint } from '@holdpoint/client';
import { canonicalJson } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { button, pathOf, PHONE, press, row, shell, shows, sharedApp } from './app.fixture';
import { startDemo } from './demo.fixture';

const app = sharedApp(() => ({ HOLDPOINT_TRACE_URL: 'https://traces.example.com/trace/{traceId}' }));

test("each of the demo's six kinds is decided in the inbox, and its runner hears how", async () => {
  const demo = await startDemo(app);
  const page = await app.visit('/');
  const pane = page.getByRole('region', { name: 'The selected gate' });
  const decide = async (kind, label) => {
    await button(pane, label).click();
    await pane.getByRole('status', { name: 'How it ended' }).waitFor();
    return (await app.settled(demo.gates[kind])).decision;
  };

  expect(await pane.locator('mark').innerText()).toMatch(/^psql -c 'DROP TABLE.*\[masked:password\]/);
  await pane.getByLabel('Note').fill('Keep it a week longer');
  expect(await decide('tool', 'Reject')).toMatchObject({
    verdict: 'reject',
    note: 'Keep it a week longer',
    via: 'web',
  });

  await row(page, 'workflow:').click();
  await shows(pane, '"eu-west"');
  expect(await decide('workflow', 'Approve')).toMatchObject({ verdict: 'approve', by: { name: 'admin' } });
  await shows(pane, 'The action succeeded');

  await row(page, 'visual:').click();
  await shows(pane, 'Machine judge: PASS');
  const widths = () => pane.locator('img').evaluateAll((all) => all.map((image) => image.naturalWidth));
  await eventually(async () => expect(await widths()).toEqual([960, 960]));
  await button(pane, 'Slider').click();
  await pane.getByRole('slider').press('Home');
  expect(await pane.getByAltText('Before the change').evaluate(({ style }) => style.clipPath)).toContain(
    '100%',
  );
  expect(await decide('visual', 'Approve')).toMatchObject({ verdict: 'approve' });

  await row(page, 'question:').click();
  await button(pane, 'Send answer').click();
  await shows(pane, 'Pick an option or type an answer first');
  await pane.getByRole('textbox', { name: 'Your own answer' }).fill('Perhaps');
  await pane.getByRole('radio', { name: /^Yes/ }).check();
  expect((await decide('question', 'Send answer')).answers).toEqual({ guests: ['Yes'] });

  await row(page, 'plan:').click();
  await pane.getByRole('heading', { name: 'Risks' }).waitFor();
  expect(await decide('plan', 'Approve, auto-accept edits')).toMatchObject({ mode: 'accept_edits' });

  await row(page, 'model change:').click();
  expect(await decide('model_change', 'Approve')).toMatchObject({ verdict: 'approve' });

  const { status, printed } = await demo.ended;
  expect(status).toBe(0);
  expect(printed.match(/by admin via web/g)).toHaveLength(6);
  expect(printed).toMatch(/Keep it a week longer[^]*Claimed[^]*guests: Yes[^]*accept edits/);
});

test('a gate that has only just appeared takes no click', async () => {
  const page = await app.visit('/');
  await shows(page, 'Nothing is waiting');
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Animation.setPlaybackRate', { playbackRate: 0 });
  const gate = await app.open(shell('make sudden'));
  await button(page, 'Approve').click({ force: true });
  await devtools.send('Animation.setPlaybackRate', { playbackRate: 1 });
  await button(page, 'Reject').click();
  expect((await app.settled(gate)).status).toBe('rejected');
});

test('a visual is not approved before its screenshots have loaded', async () => {
  const demo = await startDemo(app);
  const page = await app.visit('/');
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/\/v1\//, async (route) => {
    if (route.request().resourceType() === 'image') await released;
    await route.continue();
  });
  await row(page, 'visual:').click();
  await page.getByAltText('After the change').waitFor({ state: 'attached' });
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  release();
  await button(page, 'Approve').click();
  expect((await app.settled(demo.gates.visual)).decision.verdict).toBe('approve');
  demo.interrupt();
  await demo.ended;
});

test('the keyboard alone decides, and no single key does', async () => {
  const [first, second] = [await app.open(shell('make one')), await app.open(shell('make two'))];
  const page = await app.visit('/');
  await shows(page.locator('.command'), 'make one');
  await press(page, '?');
  await page.getByRole('dialog', { name: 'Keyboard' }).waitFor();
  await press(page, 'Escape', 'a', 'a', 'j');
  await shows(page.locator('.command'), 'make two');
  await press(page, 'Control+Enter', 'n');
  await page.keyboard.type('a jar');
  await press(page, 'Escape', 'r', 'Control+Enter');
  expect((await app.settled(second)).decision).toMatchObject({ verdict: 'reject', note: 'a jar' });
  expect((await app.admin.getGate(first.id)).status).toBe('pending');

  await press(page, 'k', 'o');
  await page.waitForURL(pathOf(first));
  await button(page, 'Approve').waitFor();
  const sent = page.waitForRequest(/decision$/);
  await press(page, 'a', 'Control+Enter');
  const shown = canonicalJson({ id: first.id, intent: null, ask: first.ask });
  expect((await sent).postDataJSON().shownHash).toBe(createHash('sha256').update(shown).digest('hex'));
  expect((await app.settled(first)).status).toBe('approved');
  await press(page, 'g', 'h');
  await page.getByRole('heading', { name: 'History' }).waitFor();
});

test('on a phone a row leads to its gate, where an edit is a diff', async () => {
  const args = {
    file_path: '/srv/a.txt',
    old_string: 'same\nold',
    new_string: 'same\nnew',
    replace_all: true,
  };
  const gate = await app.open({ kind: 'tool', name: 'Edit', args });
  const page = await app.visit('/', { viewport: PHONE });
  await row(page, '/srv/a.txt').click();
  await shows(page, 'replace_all: true');
  expect(await page.locator('.diff-row').allTextContents()).toEqual(['same', '-old', '+new']);
  await button(page, 'Approve').click();
  expect((await app.settled(gate)).status).toBe('approved');
});

test('a vote short of its quorum is not shown as an approval', async () => {
  const agent = app.as((await app.admin.addAgent({ name: 'payer' })).token);
  const other = await app.person('maria', 'approver');
  await app.admin.savePolicy('payer', {
    interactive: { default: 'manual', rules: [{ tool: 'pay', ruling: 'manual', quorum: 2 }] },
  });
  const gate = await app.open({ kind: 'tool', name: 'pay', args: {} }, {}, agent);
  const page = await app.visit('/');
  await button(page, 'Approve').click();
  await shows(page, 'Your vote is counted. It is not approved yet');
  await shows(row(page, 'pay'), '1 of 2 approvals');
  await other.decideGate(gate.id, { verdict: 'approve' });
  await shows(page.locator('.pane'), /Approved by .*maria/);
});

test('a decision that comes second says that it changed nothing', async () => {
  const gate = await app.open(shell('make race'));
  const page = await app.visit(pathOf(gate));
  await page.route(/decision$/, async (route) => {
    await app.admin.decideGate(gate.id, { verdict: 'reject' });
    await route.continue();
  });
  await button(page, 'Approve').click();
  await shows(page, 'Yours changed nothing');
  await shows(page, 'Rejected by admin via api');
});

test("a task's page messages it, revokes its grant, stops it and restarts it", async () => {
  const gate = await app.open(shell('npm test'));
  const page = await app.visit(pathOf(gate));
  await button(page, 'Approve for this task').click();
  await shows(page, 'Also allowed for the rest of this task');
  await page.getByRole('link', { name: gate.task.key }).click();
  await button(page, 'Revoke').click();
  await shows(page, 'lost grant');

  const question = await app.agent.sendMessage(gate.task.id, { text: 'Staging too?' });
  await page.getByPlaceholder('Reply to the agent').fill('Yes please');
  await button(page, 'Reply').click();
  await shows(page.locator('.timeline'), 'Yes please');
  expect((await app.agent.listMessages(gate.task.id)).items[1]).toMatchObject({ replyTo: question.id });

  await app.open(shell('make late'), {
    task: { key: gate.task.key },
    timeout: { mode: 'expire', seconds: 1 },
  });
  await shows(page.locator('.timeline li', { hasText: 'expired' }), 'System');
  for (const [label, status] of [
    ['Stop task', 'stopped'],
    ['Restart', 'active'],
  ]) {
    await button(page, label).click();
    await button(page.getByRole('dialog'), label).click();
    await eventually(async () =>
      expect(await app.admin.getTask(gate.task.id)).toMatchObject({ status, grants: [] }),
    );
  }
});

test('an admin whom a gate does not name cannot decide it, but can reassign it', async () => {
  await app.person('noor', 'approver');
  const gate = await app.open(shell('make stuck'));
  await app.admin.reassignGate(gate.id, { approvers: ['noor'], reason: 'Her service' });
  const page = await app.visit(pathOf(gate));
  await shows(page, 'Only noor may decide this gate');
  await button(page, 'Reassign').click();
  await page.getByRole('textbox', { name: 'Approvers' }).fill('admin');
  await page.getByRole('textbox', { name: 'Reason' }).fill('On leave');
  await page.keyboard.press('Control+Enter');
  await button(page, 'Approve').click();
  expect((await app.settled(gate)).status).toBe('approved');
});

test("a gate's page links to the trace of its request", async () => {
  const traceId = '0af7651916cd43dd8448eb211c80319c';
  const headers = { traceparent: `00-${traceId}-b7ad6b7169203331-01` };
  const runner = new Holdpoint({ url: app.url, token: app.stack.agentToken, headers });
  const page = await app.visit(pathOf(await app.open(shell('make clean'), {}, runner)));
  expect(await page.getByRole('link', { name: traceId }).getAttribute('href')).toBe(
    `https://traces.example.com/trace/${traceId}`,
  );
});

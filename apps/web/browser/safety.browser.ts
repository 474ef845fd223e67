import { once } from 'node:events';
import { createServer } from 'node:http';
import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

const MARKUP =
  '<script>document.title=1</script><img src="/planted.png"> [docs](/planted) ![chart](/planted.gif)';
const UNSEEN = `a\u200bb\u202ec\u{e0100}d\x1b[31me\rf${' '.repeat(500)}g`;
const ESCAPED = 'a⟨U+200B⟩b⟨U+202E⟩c⟨U+E0100⟩d⟨ESC⟩[31me⟨CR⟩f⟨500 spaces⟩g';
const TEXT = `${MARKUP} ${UNSEEN}`;
const SHORT = '<b>x\u202ey</b>';

/** With how many times each shows the text whole. */
const ASKS = [
  [
    { kind: 'tool', name: SHORT, server: SHORT, args: { command: TEXT, [SHORT]: 1 }, context: { cwd: TEXT } },
    2,
  ],
  [{ kind: 'tool', name: 'Edit', args: { file_path: TEXT, old_string: TEXT, new_string: `${TEXT}!` } }, 3],
  [
    {
      kind: 'question',
      questions: [{ id: SHORT, text: TEXT, options: [{ label: TEXT, description: TEXT }] }],
    },
    3,
  ],
  [
    {
      kind: 'visual',
      captures: [{ label: TEXT, before: SHORT }],
      judge: { verdict: 'fail', reasons: [TEXT] },
    },
    2,
  ],
  [{ kind: 'model_change', from: SHORT, to: SHORT, reason: TEXT }, 1],
  [{ kind: 'plan', text: `# Plan\n\nSee ${TEXT}\n\n${TEXT}\n\n[hidden]: /planted "and a title"` }, 2],
  [{ kind: 'workflow', workflow: SHORT, step: SHORT, data: { note: `${TEXT}\n` } }, 1],
];

async function inertText(page) {
  const text = await page.locator('body').textContent();
  for (const unseen of ['\u200b', '\u202e', '\u{e0100}', '\x1b', '\r', ' '.repeat(40)]) {
    expect(text + (await page.title())).not.toContain(unseen);
  }
  expect(
    await page.locator('#app script, [src*=planted], [href*=planted], #app b:text-is("x")').count(),
  ).toBe(0);
  return text;
}
const wholeTimesIn = (text) => text.split(`${MARKUP} ${ESCAPED}`).length - 1;

test('markup, links, images and invisible characters are inert and visible in every field', async () => {
  const page = await app.visit('/');
  const around = {
    task: { key: SHORT, title: TEXT, owner: SHORT },
    turn: SHORT,
    intent: TEXT,
    userRequest: TEXT,
    labels: { env: TEXT },
    delegation: { fromAgent: SHORT, fromTask: SHORT, team: SHORT },
    safetyHold: { reason: TEXT, enforcement: 'paused' },
  };
  const gates = [];
  for (const [ask, times] of ASKS) {
    const isCall = ask.kind === 'tool';
    gates.push(await app.open(ask, isCall ? around : { task: around.task, turn: SHORT }));
    await page.goto(pathOf(gates.at(-1)));
    await page.locator('.timeline').waitFor();
    expect(wholeTimesIn(await inertText(page))).toBe(times + (isCall ? 4 : 0));
    if (ask.kind === 'plan') await shows(page, '[hidden]: /planted "and a title"');
  }

  await page.goto(pathOf(gates[2]));
  await page.getByRole('radio').check();
  await page.getByLabel('Note').fill('<i>a\u202eb</i>');
  await button(page, 'Send answer').click();
  await shows(page, '<i>a⟨U+202E⟩b</i>');
  await inertText(page);
  expect(Object.values((await app.settled(gates[2])).decision.answers)).toEqual([[TEXT]]);

  await app.agent.sendMessage(gates[0].task.id, { text: TEXT });
  const landmarks = {
    '/': '.pane .timeline',
    '/tasks': 'table',
    '/history': 'table',
    [`/tasks/${gates[0].task.id}`]: '.timeline',
  };
  for (const [path, landmark] of Object.entries(landmarks)) {
    await page.goto(path);
    await page.locator(landmark).waitFor();
    expect(await inertText(page)).toContain('<script>document.title=1</script>');
  }
  await page.goto('/cli');
  await page.getByLabel('Command').fill(`show ${gates[0].id}`);
  await page.keyboard.press('Enter');
  await shows(page, ESCAPED);
  await inertText(page);
});

test('an auditor sees no deciding controls, and the server refuses them too', async () => {
  const gate = await app.open({
    kind: 'question',
    questions: [{ id: 'q', text: 'Go?', options: [{ label: 'Go' }] }],
  });
  const page = await app.visit('/', { who: await app.person('omar', 'auditor') });
  await shows(page, 'omar may read gates, but not decide them');
  const controls = () => page.locator('main').locator('button, input, textarea').allTextContents();
  expect(await controls()).toEqual([' Download proof']);
  for (const [path, text] of [
    [`/tasks/${gate.task.id}`, 'Review usage'],
    ['/settings/people', 'auditor'],
  ]) {
    await page.goto(path);
    await shows(page, text);
    expect(await controls()).toEqual([]);
  }
  await page.goto('/cli');
  const refusal = page.waitForResponse(/decision$/);
  await page.getByLabel('Command').fill(`reject ${gate.id}`);
  await page.keyboard.press('Enter');
  expect((await refusal).status()).toBe(403);
  expect((await app.admin.getGate(gate.id)).status).toBe('pending');
});

// Another port of the same host is the same site, so it is sent the cookie; `localhost` is another site.
test.each(['localhost', '127.0.0.1'])('a post from a page on %s cannot decide', async (host) => {
  const gate = await app.open(shell('make forged'));
  const decision = `${app.url}/v1/gates/${gate.id}/decision`;
  // As text/plain, this form's body is valid JSON.
  const form = `<form method=post enctype=text/plain action=${decision}><input name='{"verdict":"approve","note":"' value='"}'><button>Go</button></form>`;
  const other = createServer((_, response) => response.setHeader('content-type', 'text/html').end(form));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  try {
    const page = await app.visit('/');
    await page.goto(`http://${host}:${other.address().port}/`);
    const withHeader = await page.evaluate(async (url) => {
      const post = { method: 'POST', credentials: 'include', body: '{"verdict":"approve"}' };
      await fetch(url, { ...post, mode: 'no-cors' }).catch(() => null);
      return fetch(url, { ...post, headers: { 'holdpoint-surface': 'web' } }).then(
        () => 'sent',
        () => 'blocked',
      );
    }, decision);
    expect(withHeader).toBe('blocked');
    const [response] = await Promise.all([page.waitForResponse(decision), button(page, 'Go').click()]);
    expect([401, 403]).toContain(response.status());
    expect((await app.admin.getGate(gate.id)).status).toBe('pending');
  } finally {
    other.close().closeAllConnections();
  }
});

test('a link signs in once, with a cookie that no script can read', async () => {
  const { path } = await app.admin.makeSignInLink();
  const [first, second] = [await app.stranger(), await app.stranger()];
  await first.goto(path);
  await shows(first, 'Nothing is waiting');
  expect(first.url()).toBe(`${app.url}/`);
  expect(await first.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  await second.goto(path);
  await second.getByRole('alert').waitFor();
  expect(await second.context().cookies()).toEqual([]);
});

test("a card's link leads through sign-in to its gate, and signing out ends every tab", async () => {
  const gate = await app.open(shell('make linked'));
  const page = await app.stranger();
  await page.goto(pathOf(gate));
  for (const token of [app.stack.agentToken, app.stack.adminToken]) {
    await page.getByLabel('Your token').fill(token);
    await button(page, 'Sign in').click();
    await (token === app.stack.agentToken ? page.getByRole('alert').waitFor() : shows(page, 'make linked'));
  }
  expect((await app.admin.getGate(gate.id)).status).toBe('pending');
  const other = await page.context().newPage();
  await other.goto('/');
  await button(other, 'Sign out').click();
  await shows(page, 'Sign in to Holdpoint');
  expect(await page.context().cookies()).toEqual([]);
});

test('an erased gate says so', async () => {
  const gate = await app.open(shell('make private'));
  await app.admin.decideGate(gate.id, { verdict: 'reject' });
  const page = await app.visit(pathOf(gate));
  await shows(page, 'make private');
  await app.admin.eraseGate(gate.id, { reason: 'Personal data' });
  await shows(page, 'This gate was erased');
  await page.goto(`/tasks/${gate.task.id}`);
  await shows(page, 'started by agent');
  expect(await page.locator('body').textContent()).not.toContain('make private');
});

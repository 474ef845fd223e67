import { eventually } from '@holdpoint/testing';
import fc from 'fast-check';
import { button, pathOf, press, row, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const QUESTION = { kind: 'question', questions: [{ id: 'q', text: 'Which region?' }] };

/** Every request by which the page would change something. */
function changesBy(page) {
  const changes = [];
  page.on('request', (request) => request.method() !== 'GET' && changes.push(request.url()));
  return changes;
}

/** By the time that this is drawn, whatever the keys before it sent has been seen. */
async function drained(page) {
  await page.evaluate(() => crypto.subtle.digest('SHA-256', new Uint8Array()).then(() => fetch('/healthz')));
}

test('the rest of a note whose gate has settled goes to no other gate', async () => {
  await app.open(shell('git push --force'));
  const gate = await app.open(shell('make migrate'));
  const page = await app.visit('/');
  const changes = changesBy(page);
  await row(page, 'make migrate').click();
  await page.getByLabel('Note').pressSequentially('please ');
  await app.admin.decideGate(gate.id, { verdict: 'reject' });
  const ending = page.getByRole('status', { name: 'How it ended' });
  await ending.waitFor();
  await page.keyboard.type('make a backup first');
  await press(page, 'Control+Enter');
  await drained(page);
  expect(changes).toEqual([]);
  expect(await page.locator('.pane .command').innerText()).toBe('make migrate');
  await shows(ending, /was not sent.*please/);
});

test.each(['bad idea', 'a bad idea', 'a jar'])(
  '"%s" with no field in focus decides nothing, even if it is sent like a chat message',
  async (text) => {
    await app.open(shell('make clean'));
    const page = await app.visit('/');
    const changes = changesBy(page);
    await button(page, 'Approve').waitFor();
    await page.keyboard.type(text);
    await press(page, 'Enter', 'Control+Enter');
    await drained(page);
    expect(changes).toEqual([]);
  },
);

const WORDS = 'a r ja ka jar ark n o x ? gi make a backup first, bad idea. No Really okay'.split(' ');
const prose = fc
  .array(
    fc.tuple(
      fc.oneof(fc.constantFrom(...WORDS), fc.stringMatching(/^[a-z]{1,4}$/)),
      fc.constantFrom(' ', ' ', '\n', '\t', '. '),
    ),
    { minLength: 2, maxLength: 4 },
  )
  .map((words) => words.flat().join(''));
const happening = fc.constantFrom('arrives', 'settles', 'pause', 'note', 'answer', 'approve', 'reject');

test.each([1, 2, 3])('random prose changes nothing while gates come and go (seed %i)', async (seed) => {
  const open = (n) => app.open(n % 2 ? QUESTION : shell(`make ${n}`));
  const gates = [await open(seed), await open(seed + 1), await open(seed + 2)];
  const page = await app.visit('/');
  const changes = changesBy(page);
  const focus = (selector) => () => page.evaluate((it) => document.querySelector(it)?.focus(), selector);
  const happen = {
    arrives: async (n) => gates.push(await open(n)),
    settles: (n) => app.admin.decideGate(gates[n % gates.length].id, { verdict: 'reject' }),
    // It turns the shortcuts on again, as a pause for thought does.
    pause: () => press(page, 'Escape'),
    note: focus('textarea'),
    answer: focus('.question [type=text]'),
    approve: focus('button.approve'),
    reject: focus('button.danger'),
  };
  for (const [what, n, text] of fc.sample(fc.tuple(happening, fc.nat(99), prose), { seed, numRuns: 20 })) {
    // Enter on a link may have led elsewhere.
    if (new URL(page.url()).pathname !== '/') await page.goto('/');
    await page.locator('.pane .gate').waitFor();
    await Promise.all([happen[what](n), typeOut(page, text)]);
  }
  await drained(page);
  expect(changes).toEqual([]);
});

async function typeOut(page, text) {
  for (const key of text) await (key === '\t' ? press(page, 'Tab') : page.keyboard.type(key));
}

test('Enter in an answer does not send it, and Ctrl+Enter does', async () => {
  const gate = await app.open(QUESTION);
  const page = await app.visit(pathOf(gate));
  const changes = changesBy(page);
  const answer = page.getByRole('textbox', { name: 'Your own answer' });
  await answer.pressSequentially('eu\n');
  await drained(page);
  expect(changes).toEqual([]);
  await answer.fill('eu-west');
  await answer.press('Control+Enter');
  expect((await app.settled(gate)).decision.answers).toEqual({ q: ['eu-west'] });
});

test('prose neither stops a task, revokes a grant nor signs out, whichever button has the focus', async () => {
  const gate = await app.open(shell('npm test'));
  await app.admin.decideGate(gate.id, { verdict: 'approve', grant: true });
  const page = await app.visit(`/tasks/${gate.task.id}`);
  const changes = changesBy(page);
  for (const name of ['Revoke', 'Sign out', 'Stop task']) {
    await button(page, name).focus();
    await page.keyboard.type(' not yet\n \n');
    await drained(page);
    expect(changes).toEqual([]);
  }
  await page.getByRole('dialog').getByRole('textbox').press('Control+Enter');
  await eventually(async () => expect((await app.admin.getTask(gate.task.id)).status).toBe('stopped'));
});

test('`a` on a disabled Approve leaves nothing to press, even after `r`', async () => {
  await app.open({ kind: 'plan', text: '- a step\n'.repeat(5000) });
  const page = await app.visit('/');
  const changes = changesBy(page);
  await shows(page, 'Scroll to the end');
  await press(page, 'r', 'a', 'Enter', 'Control+Enter');
  await drained(page);
  expect(changes).toEqual([]);
});

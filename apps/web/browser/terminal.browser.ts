import { eventually } from '@holdpoint/testing';
import { button, PHONE, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

async function terminal(options) {
  const page = await app.visit('/cli', options);
  const [input, output] = [page.getByLabel('Command'), page.getByRole('log')];
  const enter = async (text, answer) => {
    await input.fill(text);
    await input.press('Enter');
    await shows(output, answer);
  };
  return { page, input, output, enter, prompt: page.locator('#prompt') };
}
const statusOf = async (gate) => (await app.admin.getGate(gate.id)).status;

test('an ambiguous prefix decides nothing, and a longer one decides its gate', async () => {
  const byLetter = new Map();
  let gate = await app.open(shell('make it'));
  for (; !byLetter.has(gate.id[0]); gate = await app.open(shell('make it'))) byLetter.set(gate.id[0], gate);
  const twin = byLetter.get(gate.id[0]);
  const { enter } = await terminal();
  await enter(`approve ${gate.id[0]}`, 'matches more than one gate, so nothing was done');
  expect([await statusOf(gate), await statusOf(twin)]).toEqual(['pending', 'pending']);
  await enter(`approve ${gate.id.slice(0, 8)} go on`, 'Approved');
  expect((await app.settled(gate)).decision).toMatchObject({ note: 'go on', via: 'web' });
  expect(await statusOf(twin)).toBe('pending');
});

test('a misspelt filter is an error, and --filter=tool leaves workflows out', async () => {
  await app.open(shell('make listed'));
  await app.open({ kind: 'workflow', workflow: 'release', step: 'promote' });
  const { enter, output } = await terminal();
  await enter('approvals wokflow', '"wokflow" is not a filter');
  expect(await output.innerText()).not.toContain('make listed');
  await enter('approvals --filter=tool', 'make listed');
  expect(await output.innerText()).not.toContain('release/promote');
  await enter('approvals workflow', 'release/promote');
});

test('Tab completes commands and ids, and the arrow keys bring lines back', async () => {
  const gate = await app.open(shell('make completed'));
  const { page, input, enter } = await terminal();
  await page.locator('.count').waitFor();
  await input.fill('sh');
  await input.press('Tab');
  await input.press('Tab');
  expect(await input.inputValue()).toBe(`show ${gate.id.slice(0, 8)} `);
  await enter('help', 'intervene TASK message');
  await enter('tasks', 'UPDATED');
  await input.press('ArrowUp');
  await input.press('ArrowUp');
  expect(await input.inputValue()).toBe('help');
});

test('a gate that the list cuts is not approved until it has been shown', async () => {
  const gate = await app.open(shell(`echo ${'harmless '.repeat(700)}; rm notes.txt`));
  const { enter } = await terminal();
  await enter(`approve ${gate.id}`, 'nothing was approved');
  expect(await statusOf(gate)).toBe('pending');
  await enter(`show ${gate.id}`, 'rm notes.txt');
  await enter(`approve ${gate.id}`, /^Approved$/);
  expect(await statusOf(gate)).toBe('approved');
});

test('after Go live, what is typed goes to the prompt', async () => {
  const gate = await app.open(shell('make typed'));
  const { page, prompt } = await terminal();
  await button(page, 'Go live').click();
  await shows(prompt, 'Approve');
  await page.keyboard.type('yes\n');
  expect((await app.settled(gate)).status).toBe('approved');
});

test('in live mode a stray line is held, and free text answers a question', async () => {
  const { input, output, enter, prompt } = await terminal();
  await enter('follow', 'Nothing is waiting');

  await input.pressSequentially('ye');
  const gate = await app.open(shell('make live'));
  await shows(prompt, 'Approve');
  await input.pressSequentially('s');
  await input.press('Enter');
  await shows(output, 'That line was begun before this gate was shown');
  await enter('you must not', 'Nothing was decided or sent');
  expect(await statusOf(gate)).toBe('pending');
  await enter('yes', /^Approved$/);
  expect(await statusOf(gate)).toBe('approved');

  const question = await app.open({ kind: 'question', questions: [{ id: 'q', text: 'Which region?' }] });
  await shows(prompt, 'Answer');
  await enter('no preference, pick the cheapest', 'Answered');
  expect((await app.settled(question)).decision.answers).toEqual({ q: ['no preference, pick the cheapest'] });

  await input.press('Escape');
  await eventually(async () => expect(await prompt.innerText()).toBe('›'));
});

test("approve takes the CLI's flags, and refuses any other", async () => {
  const questions = [{ id: 'q', text: 'Where?', options: [{ label: 'East' }, { label: 'West' }] }];
  const question = await app.open({ kind: 'question', questions });
  const [plan, tool] = [await app.open({ kind: 'plan', text: 'Read' }), await app.open(shell('npm test'))];
  const { enter } = await terminal();
  await enter(`approve ${tool.id} --grnat`, 'is not a flag');
  await enter(`approve ${plan.id} --mode ask_edits --mode accept_edits`, 'given twice');
  await enter(`approve ${question.id} --answer 3`, 'is not an option');
  expect(await Promise.all([question, plan, tool].map(statusOf))).toEqual(['pending', 'pending', 'pending']);
  await enter(`approve ${question.id} --answer 2`, 'nothing was approved');
  await enter(`show ${question.id}`, 'Waiting for');
  await enter(`approve ${question.id} --answer 2`, 'Answered');
  await enter(`approve ${plan.id} --mode accept_edits`, 'accept edits without asking');
  await enter(`approve ${tool.id} --grant go on`, 'for the rest of this task');
  expect(await Promise.all([question, plan, tool].map((gate) => app.settled(gate)))).toMatchObject([
    { decision: { answers: { q: ['West'] }, note: null } },
    { decision: { mode: 'accept_edits', note: null } },
    { decision: { grant: true, note: 'go on' } },
  ]);
});

test('in live mode a line that names another gate is held, a bare command gets a hint, and times are local', async () => {
  const [destroy, named] = [await app.open(shell('terraform destroy')), await app.open(shell('make named'))];
  const { enter, output, prompt } = await terminal({ timezoneId: 'Asia/Kathmandu' });
  await enter('follow', 'terraform destroy');
  await shows(prompt, 'Approve');
  await enter(`approve ${named.id.slice(0, 8)}`, 'That names gate');
  await enter('approvals', 'Commands start with a slash here: /approvals');
  expect([await statusOf(destroy), await statusOf(named)]).toEqual(['pending', 'pending']);

  const { decision } = await app.admin.decideGate(named.id, { verdict: 'reject' });
  const local = new Date(decision.at).toLocaleTimeString('en-GB', { timeZone: 'Asia/Kathmandu' });
  await shows(output, `${local} gate ${named.id.slice(0, 8)} rejected`);
});

test('on a phone each task starts at the edge, and the rest of it stands in', async () => {
  const title = 'Move the billing tables to the new cluster';
  for (const key of ['release-12', 'release-13']) await app.open(shell('make'), { task: { key, title } });
  const { enter, output } = await terminal({ viewport: PHONE });
  await enter('tasks', 'release-13');
  const boxOf = (text) => output.getByText(text).first().boundingBox();
  const id = await output.locator('.id').first().boundingBox();
  expect((await boxOf(title)).x).toBeGreaterThan(id.x + id.width);
  expect((await boxOf('release-13')).height).toBeLessThan(25);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnvironment, eventually, ROOT, tempFolder } from '@holdpoint/testing';
import { button, sharedApp, shows } from './app.fixture';

const FIRST_HALF = 'Here is how it went.';
const ANSWER = `${FIRST_HALF} Refunded 40 EUR for order 7. Refunded 15 EUR for order 8. That is all.`;

const app = sharedApp();
const folder = tempFolder();
const [pause, log] = [join(folder, 'pause'), join(folder, 'refunds.log')];
let example, one, other, context;

beforeAll(async () => {
  const { url, agentToken, adminToken } = app.stack;
  example = spawn(process.execPath, ['examples/chat/start.mjs', folder], {
    cwd: ROOT,
    env: {
      ...cleanEnvironment(),
      HOLDPOINT_URL: url,
      HOLDPOINT_TOKEN: agentToken,
      APPROVER_TOKEN: adminToken,
    },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let printed = '';
  example.stdout.on('data', (text) => (printed += text));
  const listening = () => [...printed.matchAll(/Process (\d+) is at (\S+)\n/g)];
  await eventually(() => expect(listening()).toHaveLength(2), { timeoutMs: 120_000 });
  [one, other] = listening().map(([, pid, url]) => ({ pid: Number(pid), url }));
  context = await app.browser.newContext();
  context.setDefaultTimeout(60_000);
});
beforeEach(() => [pause, log].forEach((file) => writeFileSync(file, '')));
// Its two processes end with it.
afterAll(() => example?.kill() && once(example, 'exit'));

const refunds = () => readFileSync(log, 'utf8').trim().split('\n').sort();
const texts = (page) => page.locator('.assistant p').allTextContents();
const call = (page, order) =>
  page.locator('.call', { hasText: `Refund ${order === 7 ? 40 : 15} EUR` }).last();

async function visit({ url }, from?) {
  const page = await context.newPage();
  await page.goto(url + (from ? new URL(from.url()).hash : ''));
  return page;
}

async function ask(page) {
  await page.getByLabel('Message').fill('Refund orders 7 and 8');
  await button(page, 'Send').click();
  await eventually(async () => expect(await button(page, 'Approve').count()).toBe(2));
  // It is enabled again once the parked run is saved.
  await page.locator('form button:enabled').waitFor();
  return page;
}

async function decide(page, order, label = 'Approve') {
  const answered = page.waitForResponse((response) => response.request().method() === 'POST');
  await button(call(page, order), label).click();
  return (await answered).status();
}

it('streams the answer after the last decision, shows all of it after a reload, and runs each tool once', async () => {
  const page = await ask(await visit(one));
  const stale = await visit(other, page);
  await button(stale, 'Approve').first().waitFor();
  expect(await decide(page, 7)).toBe(202);
  expect(await decide(page, 8)).toBe(200);
  await shows(page, FIRST_HALF);

  await page.reload();
  await shows(page, FIRST_HALF);
  // The same decision, sent to the other process, joins the answer that is under way.
  expect(await decide(stale, 8)).toBe(200);
  await shows(stale, FIRST_HALF);
  rmSync(pause);

  for (const each of [page, stale]) await eventually(async () => expect(await texts(each)).toEqual([ANSWER]));
  await page.locator('form button:enabled').waitFor();
  await page.reload();
  await eventually(async () => expect(await texts(page)).toEqual([ANSWER]));
  expect(await page.locator('.call em').allTextContents()).toEqual(ANSWER.match(/Refunded.*?\./g));
  expect(refunds()).toEqual(['order 7', 'order 8']);
});

it('goes on from a verdict that was given in Holdpoint, and runs no rejected call', async () => {
  rmSync(pause);
  const page = await ask(await visit(one));
  expect(await decide(page, 7)).toBe(202);
  await page.reload();
  await shows(call(page, 7), 'Decided.');
  const [gate] = (await app.admin.listGates({ status: 'pending' })).items;
  await app.admin.decideGate(gate.id, { verdict: 'reject', note: 'Paid back already' });
  await page.reload();

  await shows(page, /Paid back already[^]*That is all/);
  expect(refunds()).toEqual(['order 7']);
});

it('still shows a chat whose task is stopped', async () => {
  const page = await ask(await visit(one));
  const [gate] = (await app.admin.listGates({ status: 'pending' })).items;
  await app.admin.stopTask(gate.task.id);
  await page.reload();
  await shows(call(page, 7), 'Decided.');
});

it('gives the reader an error when the running process is killed, and runs nothing twice', async () => {
  const first = await ask(await visit(one));
  for (const order of [7, 8]) await decide(first, order);
  const page = await visit(other, first);
  await shows(page, FIRST_HALF);
  process.kill(one.pid, 'SIGKILL');
  rmSync(pause);

  await first.getByRole('alert').waitFor();
  await shows(page.getByRole('alert'), 'the process that ran it is gone');
  await Promise.all([page.waitForEvent('load'), button(page, 'Reload').click()]);
  await shows(page.getByRole('alert'), 'the process that ran it is gone');
  expect((await texts(page)).map((text) => text.trim())).toEqual([FIRST_HALF]);
  await ask(page);
  expect(refunds()).toEqual(['order 7', 'order 8']);
});

import { eventually } from '@holdpoint/testing';
import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();
const digest = '0'.repeat(64);
const inProject = (command, more) => ({ ...shell(command), context: { cwd: '/srv/app' }, ...more });

test('always in this project takes a click, outlives the task, and is listed and revoked', async () => {
  const ask = inProject('npm test && git push origin feature');
  const gate = await app.open(ask);
  const page = await app.visit(pathOf(gate));
  await shows(page, /Not covered: runs this project's tests.*pushes feature to origin/);
  await shows(page, 'for every task of agent default in /srv/app');
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
  await button(page, 'Always in this project').focus();
  await page.keyboard.type(' \n \n');
  await page.evaluate(() => crypto.subtle.digest('SHA-256', new Uint8Array()).then(() => fetch('/healthz')));
  expect(posts).toEqual([]);
  await button(page, 'Always in this project').click();
  await shows(page, 'Also allowed for every task');
  expect((await app.open(ask)).decision.by.type).toBe('grant');

  await page.goto('/settings/grants');
  await shows(page, '1 time');
  await button(page, 'Revoke').click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await shows(page, 'Nothing is always allowed');
  await eventually(async () => expect((await app.admin.listLastingGrants()).items).toEqual([]));
});

test('an approver who does not own the agent is not offered it, and can reach the list', async () => {
  const gate = await app.open(inProject('npm test'));
  const page = await app.visit(pathOf(gate), { who: await app.person('noor', 'approver') });
  await button(page, 'Approve for this task').waitFor();
  expect(await button(page, 'Always in this project').count()).toBe(0);
  await page.goto('/settings');
  await page.getByRole('link', { name: 'Grants' }).click();
  await shows(page, 'Nothing is always allowed');
});

test('attachments are shown as text, or it says why not', async () => {
  const attachments = [
    { path: 'job.sh', digest, content: 'echo "<b>one</b>"\nrm -rf /var/lib' },
    { path: '/opt/other.sh', digest, omitted: 'outside' },
  ];
  const page = await app.visit(
    pathOf(await app.open(inProject('sh job.sh; sh /opt/other.sh', { attachments }))),
  );
  await shows(page, 'echo "<b>one</b>"');
  await shows(page, /outside the project.* Only its digest is bound/);
});

test('the tester shows effects, judged from the project folder', async () => {
  const page = await app.visit('/settings/agents/default');
  await page.getByLabel('Command, or arguments as JSON').fill('touch ../a');
  await page.getByText('Folder, server, labels, unattended').click();
  await page.getByLabel('Working folder').first().fill('/srv/app/web');
  await page.getByLabel('Project folder').fill('/srv/app');
  await button(page, 'Test').click();
  await shows(page, 'Effect: writes in this project');
});

// The settings that change who may do what: policies, people, groups, agents and tokens.
import { eventually } from '@holdpoint/testing';
import { button, shell, shows, sharedApp } from './app.fixture';

const app = sharedApp();

async function opened(page, label, rowName) {
  await button(page.getByRole('row', { name: rowName }), label).click();
  return page.getByRole('dialog');
}
async function sent(dialog, label) {
  await button(dialog, label).click();
  await dialog.waitFor({ state: 'detached' });
}
const tick = (dialog, name) => dialog.getByRole('checkbox', { name: new RegExp(`^${name}`) });
const named = async (listing, name) => (await listing).items.find((each) => each.name === name);
const manual = (rule) => ({ interactive: { default: 'manual', rules: [{ ruling: 'manual', ...rule }] } });

describe('the policy editor', () => {
  const ASKS = 'interactive:\n  default: manual\n';
  const editor = (page) => page.getByLabel('The policy, as YAML');
  async function editing(agent, policy) {
    await app.admin.addAgent({ name: agent });
    if (policy) await app.admin.savePolicy(agent, policy);
    return app.visit(`/settings/agents/${agent}`);
  }
  async function tested(page, call) {
    await page.getByLabel('Command, or arguments').fill(call);
    await button(page, 'Test').click();
  }

  test("tests, shows and saves a part that is deleted as a new agent's", async () => {
    const page = await editing('deleted', {
      unattended: { default: 'allow' },
      ignoreDanger: ['git_history'],
      tools: ['Bash'],
      claimWithinSeconds: 5,
    });
    await editor(page).fill(ASKS);
    await page.getByText('Folder, server').click();
    await page.getByLabel('Task').selectOption('unattended');
    await tested(page, 'make');
    expect(await page.locator('.tester [role=status]').innerText()).not.toContain('Approved at once');

    await button(page, 'Save').click();
    const dialog = page.getByRole('dialog');
    await shows(dialog, 'ignoreDanger: []');
    await shows(dialog, 'tools: all');
    await sent(dialog, 'Save');
    const { unattended, ignoreDanger, tools, claimWithinSeconds } = await app.admin.getPolicy('default');
    expect(await app.admin.getPolicy('deleted')).toEqual(
      expect.objectContaining({ unattended, ignoreDanger, tools, claimWithinSeconds, version: 3 }),
    );
  });

  test('keeps comments, but never shows a text that is not the policy in force', async () => {
    const page = await editing('commented');
    const text = `# Ask Ana first\n${ASKS}  rules:\n    - { ruling: Deny, tool: Drop } # Never\n`;
    await editor(page).fill(text);
    await button(page, 'Save').click();
    await sent(page.getByRole('dialog'), 'Save');
    await page.reload();
    expect(await editor(page).inputValue()).toBe(text);

    for (const source of [text, '{']) {
      await app.admin.savePolicy('commented', { unattended: { default: 'allow' }, source });
      await page.reload();
      expect(await editor(page).inputValue()).toMatch(/^interactive:.*unattended:\n {2}default: allow/s);
    }
  });

  test('clears an answer when its call is edited', async () => {
    const page = await editing('cleared', { interactive: { default: 'allow' } });
    await tested(page, 'make');
    await shows(page, 'Approved at once');
    await page.getByLabel('Command, or arguments').fill('rm -rf /');
    await page.getByText('Approved at once').waitFor({ state: 'detached' });
  });

  test('takes no mistyped JSON for a command', async () => {
    const page = await editing('typed');
    for (const call of ['{amount:50}', "{ 'amount': 50 }", '{"amount":50', '[{"amount":50}]']) {
      await tested(page, call);
      await shows(page.getByRole('alert'), /not (JSON|a JSON object)/);
    }
    for (const call of ['{"amount":50}', '{ make; }', '[ -f Makefile ] && make']) {
      await tested(page, call);
      await shows(page, 'A person decides');
    }
  });
});

describe('a limit to some agents', () => {
  test('is not shown or offered for an auditor, who reads all', async () => {
    await app.admin.addPerson({ name: 'reader', roles: ['approver'], agents: ['default'] });
    await app.admin.changePerson('reader', { roles: ['auditor'] });
    const page = await app.visit('/settings/people');
    const limit = page.getByRole('row', { name: 'reader' }).locator('[data-heading=Agents]');
    expect(await limit.innerText()).toBe('All');
    const dialog = await opened(page, 'Edit', 'reader');
    await shows(dialog, 'An auditor reads every agent');
    expect(await dialog.getByRole('radio').count()).toBe(0);
  });

  test('that lost its last agent is never widened by a change of roles', async () => {
    await app.admin.addAgent({ name: 'brief' });
    await app.admin.addPerson({ name: 'lena', roles: ['approver'], agents: ['brief'] });
    await app.admin.removeAgent('brief');
    const page = await app.visit('/settings/people');
    const dialog = await opened(page, 'Edit', 'lena');
    await tick(dialog, 'auditor').check();
    await sent(dialog, 'Save');
    const lena = () => named(app.admin.listPeople(), 'lena');
    expect(await lena()).toMatchObject({ roles: ['approver', 'auditor'], agents: [] });
    await shows(page.getByRole('row', { name: 'lena' }), 'decides for none');

    await tick(await opened(page, 'Edit', 'lena'), 'default').check();
    await sent(dialog, 'Save');
    expect((await lena()).agents).toEqual(['default']);
  });

  test('that another admin has just set is not undone by a change of roles', async () => {
    await app.person('noor', 'approver');
    const dialog = await opened(await app.visit('/settings/people'), 'Edit', 'noor');
    await tick(dialog, 'auditor').check();
    await dialog.page().route('**/v1/people?*', (route) => route.abort());
    await app.admin.changePerson('noor', { agents: ['default'] });
    await sent(dialog, 'Save');
    expect(await named(app.admin.listPeople(), 'noor')).toMatchObject({ agents: ['default'] });
  });
});

test("a group's members are picked, and one who has gone meanwhile is named", async () => {
  await Promise.all(['pia', 'quin'].map((name) => app.person(name, 'approver')));
  const page = await app.visit('/settings/groups');
  await button(page, 'Add group').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Name', { exact: true }).fill('picked');
  for (const name of ['pia', 'quin']) await tick(dialog, name).check();
  await app.admin.removePerson('quin');
  await button(dialog, 'Add group').click();
  await shows(dialog.getByRole('alert'), '"quin"');
  await tick(dialog, 'quin').click();
  await sent(dialog, 'Add group');
  expect((await named(app.admin.listGroups(), 'picked')).members).toEqual(['pia']);
});

test('of two admins who edit one group, the second gets a conflict', async () => {
  await app.person('ravi', 'approver');
  await app.person('rosa', 'approver');
  await app.admin.saveGroup('shared', { members: ['rosa'] });
  const page = await app.visit('/settings/groups');
  const dialog = await opened(page, 'Edit', 'shared');
  await app.admin.saveGroup('shared', { members: ['ravi'] });
  await shows(page.locator('[data-heading=Members]'), 'ravi');
  await button(dialog, 'Save').click();
  await shows(dialog.getByRole('alert'), 'its members are now ravi');
  expect((await named(app.admin.listGroups(), 'shared')).members).toEqual(['ravi']);
});

describe('what a change affects', () => {
  /** An agent whose owner is the only one, through a group, who can approve its pending gate. */
  async function dependingOn(name) {
    await app.person(name, 'approver');
    await app.admin.saveGroup(`${name}-team`, { members: [name] });
    const agent = app.as((await app.admin.addAgent({ name: `${name}-bot` })).token);
    await app.admin.changeAgent(`${name}-bot`, { owner: name });
    await app.admin.savePolicy(`${name}-bot`, manual({ tool: 'Bash', approvers: [`${name}-team`] }));
    return app.open(shell('make'), {}, agent);
  }
  async function lists(dialog, name, gate) {
    await shows(dialog, `Rule 1 (interactive) of ${name}-bot`);
    await dialog.getByRole('link', { name: gate.id.slice(0, 6) }).waitFor();
    expect((await app.admin.getGate(gate.id)).stuck).toBeNull();
  }
  const isStuck = async (gate) =>
    expect((await app.admin.getGate(gate.id)).stuck).toEqual(expect.any(String));

  test('is listed before a person is removed, with a warning that the name is spent', async () => {
    const gate = await dependingOn('sam');
    const dialog = await opened(await app.visit('/settings/people'), 'Remove', 'sam');
    await lists(dialog, 'sam', gate);
    await shows(dialog, /lose their owner.*sam-bot/);
    await shows(dialog, 'name can never be used again');
    await sent(dialog, 'Remove');
    await isStuck(gate);
  });

  test('is listed before a person is demoted, however quickly that is sent', async () => {
    const gate = await dependingOn('tom');
    const page = await app.visit('/settings/people');
    const dialog = await opened(page, 'Edit', 'tom');
    await tick(dialog, 'auditor').check();
    await tick(dialog, 'approver').evaluate(async (box) => {
      box.click();
      await Promise.resolve();
      box.form.querySelector('button.primary').click();
    });
    await shows(dialog.getByRole('alert'), 'Nothing has changed yet');
    await lists(dialog, 'tom', gate);
    await sent(dialog, 'Save');
    await isStuck(gate);
  });

  test('is listed before a group is emptied or removed', async () => {
    const gate = await dependingOn('uma');
    const page = await app.visit('/settings/groups');
    const dialog = await opened(page, 'Remove', 'uma-team');
    await lists(dialog, 'uma', gate);
    await sent(dialog, 'Cancel');
    await tick(await opened(page, 'Edit', 'uma-team'), 'uma').uncheck();
    await lists(dialog, 'uma', gate);
    await sent(dialog, 'Save');
    await isStuck(gate);
  });
});

test('an agent whose owner has left keeps them until it is given another', async () => {
  await app.person('vic', 'approver');
  await app.admin.addAgent({ name: 'orphan', labels: { env: 'prod' } });
  await app.admin.changeAgent('orphan', { owner: 'vic' });
  await app.admin.removePerson('vic');
  const page = await app.visit('/settings/agents');
  const dialog = await opened(page, 'Edit', 'orphan');
  await dialog.getByLabel('Labels').fill('env=test');
  await sent(dialog, 'Save');
  await shows(page.getByRole('row', { name: 'orphan' }), 'removed');
  await (await opened(page, 'Edit', 'orphan')).getByLabel('Owner').selectOption('admin');
  await sent(dialog, 'Save');
  expect(await named(app.admin.listAgents(), 'orphan')).toMatchObject({
    owner: 'admin',
    labels: { env: 'test' },
  });
});

test('among many tokens the newest is first, with its last use, and yours is marked', async () => {
  const holder = { type: 'person', name: 'admin' };
  await Promise.all(Array.from({ length: 50 }, () => app.admin.issueToken({ holder })));
  const laptop = app.as((await app.admin.issueToken({ holder, label: 'laptop' })).token);
  const page = await app.visit('/settings/tokens', { who: laptop });
  const [newest, next] = [0, 1].map((index) => page.locator('tbody tr').nth(index));
  await shows(newest, 'laptop');
  await shows(newest, 'This session');
  await shows(next.locator('[data-heading="Last used"]'), 'Never');
  expect(await page.getByText('This session').count()).toBe(1);
  await eventually(async () => {
    await page.reload();
    expect(await newest.locator('[data-heading="Last used"]').innerText()).not.toBe('Never');
  });
});

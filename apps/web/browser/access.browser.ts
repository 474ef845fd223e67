import { readFileSync } from 'node:fs';
import { button, DESKTOP, pathOf, PHONE, shell, shows, sharedApp } from './app.fixture';
import { startDemo } from './demo.fixture';

const app = sharedApp();
const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** In light and in dark: axe's serious findings, and whether the page scrolls sideways. */
async function faultsIn(page) {
  await page.evaluate(`window.axe || (() => { ${AXE} })()`);
  const faults = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false }),
    );
    for (const { id, impact, nodes } of violations) {
      if (['serious', 'critical'].includes(impact)) faults.push(`${colorScheme} ${id} ${nodes[0].target}`);
    }
  }
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push('too wide');
  return faults.map((fault) => `${page.url()} ${fault}`);
}

test('the check finds a fault that is put there', async () => {
  const page = await app.visit('/');
  await page.locator('.connection').evaluate(({ style }) => (style.color = '#eee'));
  expect(await faultsIn(page)).toEqual([expect.stringContaining('light color-contrast')]);
});

test.each([DESKTOP, PHONE])(
  'no page has a serious fault at $width px, in light or dark',
  async (viewport) => {
    const stranger = await app.stranger({ viewport });
    await stranger.goto('/');
    await shows(stranger, 'Sign in to Holdpoint');
    const page = await app.visit('/', { viewport });
    await shows(page, 'Nothing is waiting');
    const faults = [...(await faultsIn(stranger)), ...(await faultsIn(page))];

    const demo = await startDemo(app);
    const edit = await app.open({
      kind: 'tool',
      name: 'Edit',
      args: { path: 'a', old_string: 'b\u200b', new_string: 'c' },
    });
    const rejected = await app.open(shell('ls'));
    await app.admin.decideGate(rejected.id, { verdict: 'reject', note: 'Not now' });
    const follow = () =>
      button(page, 'Go live')
        .click()
        .then(() => shows(page, 'DANGER'));
    const pages = [
      ['/', '.gate-row'],
      ['/', '.gate-row', () => page.keyboard.press('?')],
      ...[...Object.values(demo.gates), edit, rejected].map((gate) => [pathOf(gate), '.timeline']),
      ['/tasks', 'table'],
      [`/tasks/${edit.task.id}`, '.timeline'],
      ['/history', 'table', () => button(page, 'More filters').click()],
      ['/audit', '.chart'],
      ['/cli', '.prompt', follow],
      ['/settings/agents', 'table'],
      ['/settings/agents/default', '.editor'],
      ['/settings/people', 'table', () => button(page, 'Add person').click()],
      ['/settings/groups', '.empty'],
      ['/settings/grants', '.empty'],
      ['/settings/tokens', 'table'],
      ['/settings/chat', '.empty'],
    ];
    for (const [path, ready, act] of pages) {
      await page.goto(path);
      await page.locator(ready).first().waitFor();
      await act?.();
      faults.push(...(await faultsIn(page)));
    }
    demo.interrupt();
    expect(faults).toEqual([]);
    expect((await demo.ended).status).toBe(130);
    expect((await app.admin.getGate(demo.gates.plan.id)).status).toBe('withdrawn');
  },
);

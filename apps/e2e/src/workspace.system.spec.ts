// Nx's cache is only as sound as the inputs that tools/nx/plugin.js finds.
import { ROOT } from '@holdpoint/testing';
import { run } from './package/installed.fixture';

async function testedAfterChanging(file) {
  const affected = ['affected', '--targets=test', `--files=${file}`, '--graph=stdout'];
  const { tasks } = JSON.parse(await run(ROOT, [process.execPath, 'tools/run-nx.js', ...affected]));
  return Object.keys(tasks.tasks).flatMap((id) => /^(.*):test$/.exec(id)?.[1] ?? []);
}

it.each([
  ['libs/cards/src/index.ts', ['cards', 'notifier-slack', 'cli', 'e2e'], ['gate', 'contracts', 'database']],
  ['libs/gate/src/index.ts', ['gate', 'gate-service', 'redaction-service'], ['masking', 'notifier-slack']],
  ['libs/gate/src/claim.spec.ts', ['gate'], ['gate-service', 'redaction-service']],
  ['libs/launcher/src/index.ts', ['launcher', 'database'], []],
  ['deploy/slack-manifest.json', ['notifier-slack', 'e2e'], ['notifier-discord', 'gate']],
])('a change to %s reruns the tests of %j, and not of %j', async (file, rerun, spared) => {
  const tested = await testedAfterChanging(file);
  expect(tested).toEqual(expect.arrayContaining(rerun));
  expect(tested.filter((project) => spared.includes(project))).toEqual([]);
});

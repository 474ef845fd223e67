import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';
import * as rules from './deny-rules';
import { protocol } from './hook';

jest.mock('./deny-rules', () => ({ ...jest.requireActual('./deny-rules'), commandLinesAbove: jest.fn() }));

function answer(flags, command, settings = {}) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings));
  const env = jest.replaceProperty(process, 'env', { COPILOT_HOME: folder });
  jest.mocked(rules.commandLinesAbove).mockReturnValue(['sh -c hook', `copilot ${flags}`]);
  const call = protocol.read({ sessionId: 's', cwd: folder, toolName: 'bash', toolArgs: { command } });
  const output = protocol.allow(call as never, { by: { type: 'person' } } as never, '', true);
  env.restore();
  return output.permissionDecision;
}

test.each([
  ['--allow-tool shell(git)', 'allow'],
  ["--deny-tool 'shell(rm)' shell(npm publish) -p go", 'allow'],
  ['--deny-tool shell(git push)', undefined],
  ['--deny-tool=shell(rm),shell(git:*) --allow-all-tools', undefined],
  ['--deny-tool shell(rm) shell', undefined],
  ['--deny-tool shell(gi*)', undefined],
  ['--deny-url example.com', undefined],
])('under %s, an approved push is answered with %s', (flags, expected) => {
  expect(answer(flags, 'git push')).toBe(expected);
});

test("an approval does not lift the settings' denied URLs", () => {
  expect([[], ['example.com']].map((deniedUrls) => answer('', 'curl example.com', { deniedUrls }))).toEqual([
    'allow',
    undefined,
  ]);
});

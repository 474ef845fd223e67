import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';
import { CODING_AGENTS } from '../agents';
import { hookCommand } from '../setup/hook-command';
import { undo } from '../setup/setup';
import { listHooks, saveStates } from './app-server';
import { installer } from './setup';

jest.mock('./app-server');
jest.mock('node:os', () => ({ ...jest.requireActual('node:os'), homedir: () => process.env.CODEX_HOME }));

test("an undo leaves the user's own hooks as trusted as they were, though it moves them", async () => {
  const file = join((process.env.CODEX_HOME = tempFolder()), 'hooks.json');
  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  // As Codex does: a state is kept under the hook's place, and the hash is of the hook alone.
  const states = new Map();
  const list = () =>
    Object.entries(read().hooks).flatMap(([eventName, groups]) =>
      groups.map(({ hooks: [{ command }] }, index) => {
        const [key, currentHash] = [`${eventName}:${index}`, `${eventName} ${command}`];
        const { trusted_hash, enabled = true } = states.get(key) ?? {};
        const trustStatus = trusted_hash === currentHash ? 'trusted' : 'untrusted';
        return { key, eventName, command, sourcePath: file, currentHash, enabled, trustStatus };
      }),
    );
  jest.mocked(listHooks).mockImplementation(async () => ({ hooks: list(), warnings: [] }));
  jest.mocked(saveStates).mockImplementation(async (edits) => {
    for (const [key, state] of edits) states.set(key, state);
  });

  const command = hookCommand('codex', '/home/.holdpoint/codex/codex.json');
  installer.install(file, command);
  await installer.enable(file, command);
  const settings = read();
  settings.hooks.PreToolUse.push(...['guard', 'unknown', 'off'].map((command) => ({ hooks: [{ command }] })));
  writeFileSync(file, JSON.stringify(settings));
  states.set('PreToolUse:1', { trusted_hash: 'PreToolUse guard' });
  states.set('PreToolUse:3', { trusted_hash: 'PreToolUse off', enabled: false });

  const codex = CODING_AGENTS.find(({ name }) => name === 'codex');
  await undo(codex, { agent: 'codex', scope: 'user', connect: jest.fn() });
  expect(list()).toMatchObject([
    { command: 'guard', trustStatus: 'trusted', enabled: true },
    { command: 'unknown', trustStatus: 'untrusted', enabled: true },
    { command: 'off', trustStatus: 'trusted', enabled: false },
  ]);
  expect([...states.values()].filter(Boolean)).toHaveLength(2);
});

import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnvironment, HOLDPOINT_BIN, ROOT, tempFolder } from '@holdpoint/testing';

test.each([
  ['holdpoint up', [HOLDPOINT_BIN, 'up', '--port', '0']],
  ['npm start', [join(ROOT, 'tools/start.js'), '--port', '0']],
])('where Node says that it is on Windows, `%s` says to use WSL and makes nothing', (_, args) => {
  const [pretence, data] = [join(tempFolder(), 'windows.js'), join(tempFolder(), 'data')];
  writeFileSync(pretence, `Object.defineProperty(process, 'platform', { value: 'win32' })`);
  const { status, stderr } = spawnSync(process.execPath, ['-r', pretence, ...args, '--data', data], {
    env: cleanEnvironment(),
    encoding: 'utf8',
    timeout: 50_000,
  });
  expect(stderr).toContain('Use WSL');
  expect(status).toBeGreaterThan(0);
  expect(existsSync(data)).toBe(false);
});

test("a checkout with Git for Windows's settings keeps its line endings", () => {
  const cwd = tempFolder();
  const git = (...args) => execFileSync('git', ['-c', 'core.autocrlf=true', ...args], { cwd, stdio: 'pipe' });
  for (const name of ['.gitattributes', 'bin'])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  git('init');
  git('add', '.');
  rmSync(join(cwd, 'bin'), { recursive: true });
  git('checkout-index', '--all', '--force');
  expect(readFileSync(join(cwd, 'bin/holdpoint'), 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/);
});

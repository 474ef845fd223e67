import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';
import { lockDataFolder } from './lock';

const BUILT = join(__dirname, '../../../dist/libs/launcher/src/lock.js');

test('the lock makes a private folder, however long its path, and can be taken again once released', async () => {
  const folder = join(tempFolder(), 'a'.repeat(200), 'b'.repeat(200));
  const lock = await lockDataFolder(folder);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  await expect(lockDataFolder(folder)).rejects.toThrow(`Another Holdpoint (pid ${process.pid})`);
  await lock.release();
  await (await lockDataFolder(folder)).release();
});

test('of racing processes one wins, the others learn its pid, and its death frees the folder', async () => {
  const folder = tempFolder();
  const script = `process.stdin.resume();
    require(process.argv[1]).lockDataFolder(process.argv[2]).then(() => 'held', String).then(console.log)`;
  const racers = Array.from({ length: 5 }, () => spawn(process.execPath, ['-e', script, BUILT, folder]));
  const said = await Promise.all(racers.map(async ({ stdout }) => String(await once(stdout, 'data')).trim()));
  await Promise.all(racers.map((racer) => racer.kill('SIGKILL') && once(racer, 'exit')));

  const { pid } = racers[said.indexOf('held')];
  expect(said.filter((line) => line.includes(`(pid ${pid})`))).toHaveLength(4);
  await (await lockDataFolder(folder)).release();
});

test('a pid left in the file does not hold the lock, though a live process has it now', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'lock'), `${process.ppid}\n`);
  await expect(lockDataFolder(folder).then((lock) => lock.release())).resolves.toBeUndefined();
});

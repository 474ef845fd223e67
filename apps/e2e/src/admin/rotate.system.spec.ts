import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, testDatabase } from '@holdpoint/testing';
import { claimOf, codeOf } from '../api.fixture';
import { holdpoint } from '../servers.fixture';
import { done, refused, Site } from './site.fixture';

let database, site;
beforeAll(async () => {
  database = await testDatabase();
  site = new Site({ DATABASE_URL: database.url });
  await site.start();
});
afterAll(async () => {
  await site.stop();
  await database.drop();
});

const rotate = (...args) => site.operate('rotate-key', ...args);
const secretIn = (file) => readFileSync(join(site.folder, file), 'utf8').trim();

test('open approvals stay claimable and the log verifies across a rotation of both keys', async () => {
  const before = await site.approved();
  const [oldKey, oldCheckpoint, oldSecret] = [
    await site.key(),
    await site.checkpoint(),
    secretIn('digest.key'),
  ];
  expect(await Promise.all([rotate('digest'), rotate('signing')])).toMatchObject([done(), done()]);
  expect(
    await Promise.all([rotate('digest', '--finish'), rotate('signing', '--finish'), rotate('signing')]),
  ).toMatchObject([
    refused(73, 'needed by 1 open gate'),
    refused(73, 'yet to sign for default'),
    refused(73, 'not finished'),
  ]);

  await site.restart();
  expect(await codeOf(site.agent.claimGate(before.id, claimOf()))).toBe('ok');
  const during = await site.approved();
  expect(await (await site.exported())([oldKey], [oldCheckpoint])).toMatchObject(done('Verified'));
  await eventually(async () => expect(await site.key()).not.toBe(oldKey));
  expect(await Promise.all([rotate('digest', '--finish'), rotate('signing', '--finish')])).toMatchObject([
    done('Removed'),
    done('Removed'),
  ]);
  expect(secretIn('digest.key')).not.toContain(oldSecret);
  expect(statSync(join(site.folder, 'digest.key')).mode & 0o777).toBe(0o600);

  await site.restart();
  expect(await codeOf(site.agent.claimGate(during.id, claimOf()))).toBe('ok');
  const verify = await site.exported();
  expect(await verify([oldKey, await site.key()], [oldCheckpoint])).toMatchObject(
    done('matches 1 checkpoint'),
  );

  // No gate is open now, but the running server knows only the key that this would drop.
  expect(await rotate('digest')).toMatchObject(done());
  expect(await rotate('digest', '--finish')).toMatchObject(refused(73, 'Restart it'));
  expect((await verify([oldKey], [oldCheckpoint])).exitCode).toBe(65);
});

test('a key from the environment is left alone, and the steps are given', async () => {
  const [secret, before] = ['s'.repeat(32), secretIn('digest.key')];
  const result = await holdpoint(['admin', 'rotate-key', 'digest', '--data', site.folder], {
    HOLDPOINT_DIGEST_KEYS: secret,
  });
  expect(result).toMatchObject(refused(78, 'comes from HOLDPOINT_DIGEST_KEYS.*move it to the front'));
  expect(result.stderr).not.toContain(secret);
  expect(secretIn('digest.key')).toBe(before);
});

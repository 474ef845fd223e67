import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import { cleanEnvironment, eventually, HOLDPOINT_BIN, tempFolder, testDatabase } from '@holdpoint/testing';
import { bash, claimOf, codeOf, request } from '../api.fixture';
import { logOf, sql, streamOf, tablesOf } from '../servers.fixture';
import { done, refused, Site } from './site.fixture';

let database, site, stack;
beforeAll(async () => {
  database = await testDatabase();
  stack = { databaseUrl: database.url };
  site = new Site({ DATABASE_URL: database.url });
  await site.start();
});
afterAll(async () => {
  await site.stop();
  await database.drop();
});

async function expectSpent({ id, call }) {
  expect(await codeOf(site.agent.claimGate(id, claimOf(call.ask)))).toBe('not_approved');
  expect(await site.agent.openGate(call)).toMatchObject({ id, withdrawal: { reason: 'restored' } });
}

async function expectToWork() {
  const { id } = await site.approved();
  expect(await codeOf(site.agent.claimGate(id, claimOf()))).toBe('ok');
  const { natsUrl } = savedServers(site.folder);
  await eventually(async () => expect(await streamOf(natsUrl)).toEqual(await logOf(stack)));
}

test.each(['-', '/dev/stdout'])('a backup to %s comes through a pipe with nothing after it', async (name) => {
  const file = join(tempFolder(), 'backup');
  const script = '"$0" "$1" admin backup "$2" | cat > "$3"';
  const env = { ...cleanEnvironment(), DATABASE_URL: database.url };
  execFileSync('sh', ['-c', script, process.execPath, HOLDPOINT_BIN, name, file], { env, stdio: 'pipe' });
  expect(await site.operate('restore', file, '--check')).toMatchObject(done('Whole'));
});

test('an approval that was claimed after the backup cannot be claimed again, and verify explains the break', async () => {
  const file = join(tempFolder(), 'backup');
  const approval = await site.approved();
  const granted = await site.approved({ ask: bash('npm test') }, { grant: true });
  const pending = await site.agent.openGate(request());
  const [key, atBackup] = [await site.key(), await site.checkpoint()];
  expect(await site.operate('backup', file)).toMatchObject(done('default +\\d+ events'));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const kept = await logOf(stack);

  await site.agent.claimGate(approval.id, claimOf());
  const afterClaim = await site.checkpoint();
  expect(await site.operate('restore', file, '--overwrite')).toMatchObject(refused(73, 'Stop them all'));
  await site.stop();

  const before = await tablesOf(stack);
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -1));
  expect(await site.operate('restore', `${file}.cut`, '--overwrite')).toMatchObject(refused(65, 'cut short'));
  expect(await site.operate('restore', file)).toMatchObject(refused(73, 'add --overwrite'));
  expect(await tablesOf(stack)).toEqual(before);

  expect(await site.operate('restore', file, '--overwrite')).toMatchObject(
    done('3 open gates withdrawn, 1 grant ended\n\n.*stopped tasks may ask'),
  );
  await site.start();
  const log = await logOf(stack);
  expect(log.slice(0, kept.length)).toEqual(kept);
  expect(JSON.parse(log[kept.length]).type).toBe('holdpoint.workspace.restored.v1');
  await expectSpent(approval);
  expect((await site.admin.getGate(pending.id)).status).toBe('withdrawn');
  expect((await site.agent.openGate({ ...granted.call, callId: 'again' })).status).toBe('pending');
  await expectToWork();

  const verify = await site.exported();
  expect(await site.key()).not.toBe(key);
  expect(await verify([key], [atBackup])).toMatchObject(done(`Restored +at .* to position ${kept.length}`));
  const broken = await verify([key], [atBackup, afterClaim]);
  expect(broken.exitCode).toBe(65);
  expect(broken.stdout).toMatch(/NOT VERIFIED\n.*was restored at.*are gone\. All that it kept matches/);
});

test('a database that was put back by other means is refused until it is restored in place', async () => {
  const approval = await site.approved();
  await site.stop();
  const name = new URL(database.url).pathname.slice(1);
  const other = await testDatabase();
  const outside = (statement) => sql({ databaseUrl: other.url }, statement);
  try {
    await outside(`CREATE DATABASE ${name}_copy TEMPLATE ${name}`);
    await site.start();
    await site.agent.claimGate(approval.id, claimOf());
    await expectToWork();
    await site.stop();
    await outside(`DROP DATABASE ${name}`);
    await outside(`ALTER DATABASE ${name}_copy RENAME TO ${name}`);
  } finally {
    await other.drop();
  }

  await expect(site.start()).rejects.toThrow('holdpoint admin restore --in-place');
  expect(await site.operate('restore', '--in-place')).toMatchObject(done('Recorded the restore'));
  await site.start();
  await expectSpent(approval);
  await expectToWork();
});

test('a log that is behind its checkpoint takes no command, though the broker agrees with it', async () => {
  const approval = await site.approved();
  await site.checkpoint();
  // As if the log had lost its end, and the stream with it.
  await sql(stack, 'UPDATE gate.workspaces SET position = position - 1');
  await eventually(async () => expect((await site.agent.http('GET', '/readyz')).status).toBe(503));
  const { status, text } = await site.agent.http('POST', `/v1/gates/${approval.id}/claim`, claimOf());
  expect([status, text]).toEqual([503, expect.stringMatching(/checkpoint.*admin restore --in-place/)]);
});

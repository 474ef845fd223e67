import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { eventually, tempFolder, testDatabase } from '@holdpoint/testing';
import { Webhook } from 'standardwebhooks';
import { done, refused, Site } from '../admin/site.fixture';
import { request } from '../api.fixture';
import { holdpoint, sql, tablesOf } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './receiver.fixture';

// Written by version 0.1.0, with one webhook.
const OLD_BACKUP = join(__dirname, '0.1.0.backup');
const OLD = {
  id: '44j4x8ypzkfg5km1ae16j108',
  url: 'http://127.0.0.1:47614/hunter2?key=hunter3',
  secret: 'whsec_SdwzIgmsfRADZeUzMcVfsmtBT+0LfkXJ35uAsdrmg+E=',
};

function textOf(backup) {
  const [bytes, frames] = [readFileSync(backup), []];
  for (let at = bytes.indexOf('\n') + 1; at < bytes.length; at += 4 + bytes.readUInt32BE(at) + 32)
    frames.push(inflateRawSync(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at))));
  return frames.join();
}
const secretsIn = (text, { secret }) =>
  ['hunter2', 'hunter3', secret.slice(6)].filter((each) => text.includes(each));
const keyOf = (site) => readFileSync(join(site.folder, 'webhook.key'), 'utf8').trim();

const toStop = [];
afterEach(async () => {
  Receiver.stopAll();
  for (const stop of toStop.splice(0).reverse()) await stop();
});
async function newSite() {
  const database = await testDatabase();
  const site = new Site({ ...ALLOW_LOOPBACK, DATABASE_URL: database.url, HOLDPOINT_LOG_LEVEL: 'debug' });
  toStop.push(() => database.drop(), site.stop);
  return Object.assign(site, { databaseUrl: database.url });
}

test('a backup of 0.1.0 opens in the embedded database, and its webhook is sealed by the first start', async () => {
  const [site, file] = [new Site({}, ['--embedded']), join(tempFolder(), 'backup')];
  toStop.push(site.stop);
  expect(secretsIn(textOf(OLD_BACKUP), OLD)).toHaveLength(3);
  expect(await site.operate('restore', OLD_BACKUP, '--embedded')).toMatchObject(done());
  await site.start();

  expect((await site.admin.listWebhooks()).items).toMatchObject([{ url: OLD.url, status: 'active' }]);
  expect(await site.operate('backup', file)).toMatchObject(done());
  expect(textOf(file)).toContain(OLD.id);
  expect(secretsIn(textOf(file), OLD)).toEqual([]);
});

test("0.1.0's rows are sealed with no step, and stay good through a rotation and a move to other keys", async () => {
  const [site, receiver, file] = [await newSite(), await Receiver.start(), join(tempFolder(), 'backup')];
  const webhook = { ...OLD, url: OLD.url.replace('http://127.0.0.1:47614', receiver.url) };
  const expectSigned = async (count) => {
    await receiver.has(count);
    const { path, body, headers } = receiver.requests[count - 1];
    expect(path).toBe('/hunter2?key=hunter3');
    expect(new Webhook(OLD.secret).verify(body, headers).type).toBe('holdpoint.gate.requested.v1');
  };

  // Puts the webhook schema back as 0.1.0 has it, with the receiver's port.
  expect(await site.operate('restore', OLD_BACKUP)).toMatchObject(done());
  await sql(
    site,
    `ALTER TABLE webhook.endpoints DROP origin, DROP target, DROP key_id, DROP is_disabled, DROP former,
       ADD url text NOT NULL DEFAULT '${webhook.url}', ADD secret text NOT NULL DEFAULT '${webhook.secret}';
     DELETE FROM webhook.migrations WHERE name NOT LIKE 'CreateWebhooks%'`,
  );
  expect(await site.operate('backup', file)).toMatchObject(done('1 webhook from 0.1.0 in the clear'));
  await site.start();
  await site.agent.openGate(request());
  await expectSigned(1);
  const added = await site.admin.addWebhook({ url: webhook.url, types: ['holdpoint.person.*'] });
  const stored = JSON.stringify(await tablesOf(site)) + site.server.output;
  expect([...secretsIn(stored, OLD), ...secretsIn(stored, added)]).toEqual([]);
  expect(stored).not.toContain(keyOf(site));

  const rotate = (...args) => site.operate('rotate-key', 'webhook', ...args);
  const first = keyOf(site);
  expect(await rotate()).toMatchObject(done());
  expect(await rotate('--finish')).toMatchObject(refused(73, 'needed by 2 webhooks'));
  await site.restart();
  expect(await rotate('--finish')).toMatchObject(done('Removed 1 old key'));
  expect(keyOf(site)).not.toContain(first);
  expect(await site.operate('backup', file)).toMatchObject(done());
  await site.stop();

  const other = await newSite();
  expect(await other.operate('restore', file)).toMatchObject(done('2 webhooks.*locked.*webhook.key'));
  await other.start();
  await other.agent.openGate(request());
  const cli = (...args) => holdpoint(['webhooks', ...args, '--data', other.folder]);
  expect(await cli('list')).toMatchObject(done('locked[^]*Add that key to webhook.key'));
  await expect(other.admin.pingWebhook(OLD.id)).rejects.toThrow('Add the key that sealed it');
  await other.admin.removeWebhook(added.id);
  expect(other.server.output).toContain('The webhook is locked');
  await eventually(async () =>
    expect((await other.admin.listWebhookDeliveries(OLD.id)).items[0]).toMatchObject({
      status: 'pending',
      attempts: 0,
    }),
  );

  writeFileSync(join(other.folder, 'webhook.key'), `${keyOf(other)},${keyOf(site)}\n`);
  await other.restart();
  await expectSigned(2);
}, 280_000);

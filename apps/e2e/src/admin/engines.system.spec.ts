import { join } from 'node:path';
import { eventually, tempFolder, testDatabase } from '@holdpoint/testing';
import { claimOf, codeOf, expiresIn, request, User } from '../api.fixture';
import { done, refused, Site } from './site.fixture';

test('a backup goes from the embedded database into Postgres and back, and a new folder gets credentials', async () => {
  const database = await testDatabase();
  const [embedded, postgres] = [new Site({}, ['--embedded']), new Site({ DATABASE_URL: database.url })];
  const file = join(tempFolder(), 'backup');
  const logAt = async ({ admin }) =>
    (
      await fetch(`${admin.url}/v1/audit/events`, { headers: { authorization: `Bearer ${admin.token}` } })
    ).text();
  try {
    await embedded.start();
    const [approval, erased] = [await embedded.approved(), await embedded.approved()];
    await embedded.agent.claimGate(erased.id, claimOf());
    await embedded.agent.reportOutcome(erased.id, { result: 'succeeded' });
    await embedded.admin.eraseGate(erased.id, { reason: 'A secret' });
    const [key, checkpoint, log] = [await embedded.key(), await embedded.checkpoint(), await logAt(embedded)];
    expect(log).toContain('erasedLeafHash');
    expect(await embedded.operate('backup', file)).toMatchObject(done());
    expect(await embedded.operate('restore', file, '--overwrite')).toMatchObject(refused(73, 'Stop it'));
    // Its consumers get further than the log that it will be given.
    for (let count = 0; count < 10; count++) await embedded.approved();
    await embedded.checkpoint();
    await embedded.stop();

    expect(await postgres.operate('restore', file)).toMatchObject(done('New tokens[^]*has no digest.key'));
    await postgres.start();
    expect((await logAt(postgres)).slice(0, log.length)).toBe(log);
    const oldAgent = new User(postgres.server.url, embedded.agent.token, 'default');
    expect(await codeOf(oldAgent.claimGate(approval.id, claimOf()))).toBe('not_approved');
    const second = await postgres.approved();
    await postgres.agent.claimGate(second.id, claimOf());
    const verify = await postgres.exported();
    expect(await verify([key, await postgres.key()], [checkpoint])).toMatchObject(done('Restored'));
    expect(await postgres.operate('backup', file)).toMatchObject(done());
    await postgres.stop();

    expect(await embedded.operate('restore', file, '--overwrite')).toMatchObject(done('0 open gates'));
    await embedded.start();
    expect((await embedded.admin.getGate(second.id)).status).toBe('claimed');
    // Nothing reads the gate, so only timeout-service, by its consumer, can have it expire.
    await embedded.agent.openGate(request(expiresIn(1)));
    await eventually(async () => expect(await logAt(embedded)).toContain('gate.expired'));
    await embedded.checkpoint();
  } finally {
    await Promise.all([embedded.stop(), postgres.stop()]);
    await database.drop();
  }
});

import { join } from 'node:path';
import { eventually, tempFolder, testDatabase } from '@holdpoint/testing';
import { done, refused, Site } from '../admin/site.fixture';
import { APPROVE, claimOf, codeOf, expiresIn, request, untilWoken } from '../api.fixture';
import { historyOf, logOf, runnerSeen } from '../servers.fixture';
import { pgBouncer } from './pgbouncer.fixture';

// With a single connection, every service meets what another left in the session, and work that needs a second
// connection while it holds one hangs.
const POOL_SIZE = 1;
let database, stack, pooler, site;

beforeAll(async () => {
  database = await testDatabase();
  stack = { databaseUrl: database.url };
  pooler = await pgBouncer(database.url, POOL_SIZE);
  site = new Site({ DATABASE_URL: pooler.url });
  await site.start();
});
afterAll(async () => {
  await site?.stop();
  await pooler?.dispose();
  await database?.drop();
});

describe('behind PgBouncer', () => {
  test('each of many approvals wakes its runner and is claimed once, and the log verifies', async () => {
    const { admin, agent } = site;
    const cycle = async () => {
      const { id } = await agent.openGate(request());
      const waiting = agent.getGate(id, untilWoken());
      await admin.decideGate(id, APPROVE);
      expect(await waiting).toMatchObject({ status: 'approved' });
      const claims = await Promise.all([1, 2, 3].map(() => codeOf(agent.claimGate(id, claimOf()))));
      expect(claims.sort()).toEqual(['already_claimed', 'already_claimed', 'ok']);
    };
    await Promise.all(Array.from({ length: 30 }, cycle));

    const verify = await site.exported();
    expect(await verify([await site.key()], [await site.checkpoint()])).toMatchObject(done());
  });

  test('a deadline fires', async () => {
    const { id } = await site.agent.openGate(request(expiresIn(1)));
    await eventually(async () => expect(await historyOf(stack, id)).toContain('gate.expired'));
  });

  test('a decision is refused while it is down, and a waiting runner outlasts that', async () => {
    const { admin, agent } = site;
    const { id } = await agent.openGate(request());
    const waiting = agent.getGate(id, untilWoken());
    await runnerSeen(admin, id);

    await pooler.kill();
    expect((await admin.http('POST', `/v1/gates/${id}/decision`, APPROVE)).status).toBe(503);
    await pooler.start();

    await admin.decideGate(id, APPROVE);
    expect(await waiting).toMatchObject({ status: 'approved' });
  });

  test('a backup works, and a restore goes through it only when told that the services have stopped', async () => {
    const file = join(tempFolder(), 'backup');
    expect(await site.operate('backup', file)).toMatchObject(done('default +\\d+ events'));
    const { id } = await site.approved();
    const before = await logOf(stack);

    const restore = ['restore', file, '--overwrite'];
    const direct = new Site({ DATABASE_URL: database.url });
    expect(await direct.operate(...restore)).toMatchObject(refused(73, 'Stop them all'));
    expect(await site.operate(...restore)).toMatchObject(refused(78, 'Postgres itself'));
    expect(await logOf(stack)).toEqual(before);

    await site.stop();
    expect(await site.operate(...restore, '--services-stopped')).toMatchObject(done());
    await site.start();
    expect(await codeOf(site.admin.getGate(id))).toBe('not_found');
  });
});

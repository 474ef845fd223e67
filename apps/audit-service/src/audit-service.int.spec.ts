import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { isConsistent, isIncluded, leafOf, openNote, readNotes, readVerifierKey } from '@holdpoint/audit';
import { postText } from '@holdpoint/contracts';
import { eventually, tempFolder } from '@holdpoint/testing';
import { Webhook } from 'standardwebhooks';
import { installation, SECRET } from './log.fixture';

const OF_TREE = 'origin IN (SELECT origin FROM audit.trees WHERE workspace = $1)';
const hashes = (proof) => proof.map((hash) => Buffer.from(hash, 'base64'));

describe('two replicas', () => {
  let site, replica;
  const signedLog = async (events) => {
    const log = await site.newLog(events);
    return { log, signed: await log.signed(events) };
  };

  beforeAll(async () => {
    site = await installation();
    [replica] = await Promise.all([site.start(), site.start()]);
  });
  afterAll(() => site?.dispose());

  test.concurrent('sign one history of a growing log, and prove it', async () => {
    const log = await site.newLog(1);
    const checkpoints = [];
    let size = 1;
    for (const count of [1, 253, 1, 1, 255, 300, 3000]) {
      await log.append(count);
      size += count;
      // Each request makes whichever replica gets it grow the tree at once.
      await Promise.allSettled([1, 2, 3, 4].map(() => log.ask('proveInclusion', { positions: [size] })));
      checkpoints.push(await log.checkpoint());
    }
    const [newest, lines] = [await log.signed(size), await log.lines()];
    for (const older of checkpoints) {
      expect(older).toEqual({ origin: newest.origin, size: older.size, root: await log.root(older.size) });
      expect(
        isConsistent(older, newest, hashes((await log.ask('proveConsistency', { from: older.size })).proof)),
      ).toBe(true);
      const positions = [1, Math.ceil(older.size / 2), older.size];
      const { proofs } = await log.ask('proveInclusion', { positions, size: older.size });
      for (const [index, position] of positions.entries())
        expect(isIncluded(position - 1, leafOf(lines[position - 1]), older, hashes(proofs[index]))).toBe(
          true,
        );
    }
    await log.reaches({ status: 'verified', comparison: { size }, alerts: [] });
  });

  test.concurrent('refuse a proof of what is not in the tree', async () => {
    const { log } = await signedLog(3);
    await expect(log.ask('proveInclusion', { positions: [4] })).rejects.toThrow(
      'position must be from 1 to 3',
    );
    await expect(log.ask('proveInclusion', { positions: [1], size: 9 })).rejects.toThrow(
      'size must be from 1 to 3',
    );
    await expect(log.ask('proveConsistency', { from: 0 })).rejects.toThrow('from must be from 1 to 3');
    await expect(log.ask('readCheckpoint', { workspace: 'nowhere' })).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test.concurrent(
    'alert on a changed row, go on from what they signed, and keep the alert on record',
    async () => {
      const { log } = await signedLog(1500);
      const original = (await log.lines())[1199];
      const put = (body) =>
        log.tamper('UPDATE gate.events SET body = $2 WHERE workspace = $1 AND position = 1200', body);
      await put('forged');
      await log.alerts('changed', 1200);
      await log.append(5);
      const { root } = await log.signed(1505);

      await put(original);
      expect(root).toEqual(await log.root(1505));
      await log.reaches({ status: 'verified', alerts: [{ kind: 'changed', endedAt: expect.any(String) }] });
    },
  );

  test.concurrent('alert on a deleted row', async () => {
    const { log } = await signedLog(9);
    await log.tamper('DELETE FROM gate.events WHERE workspace = $1 AND position = 4');
    await log.alerts('missing', 4);
  });

  test.concurrent('sign up to a gap, and never across it', async () => {
    const { log } = await signedLog(2);
    await log.tamper(
      `WITH head AS (UPDATE gate.workspaces SET position = 5 WHERE name = $1)
       INSERT INTO gate.events (workspace, position, stream, version, type, body) VALUES ($1, 3, 's', 1, 't', 'a'), ($1, 5, 's', 2, 't', 'b')`,
    );
    await log.alerts('missing', 4);
    await log.signed(3);
  });

  test.concurrent('alert on a tombstone that no erasure event names', async () => {
    const { log } = await signedLog(9);
    await site.sql.query("SELECT gate.erase($1, 'gate-6')", [log.workspace]);
    await log.alerts('unexplained_tombstone', 6);
  });

  test.concurrent('alert on a tombstone whose erasure cannot be read', async () => {
    const { log } = await signedLog(9);
    const envelope = { type: 'holdpoint.content.erased.v1', subject: '6', time: '', position: '7' };
    await log.tamper(
      `UPDATE gate.events SET stream = 'gate-6', version = position - 5,
         body = CASE position WHEN 6 THEN gate.tombstone(6, body) ELSE $2 END
       WHERE workspace = $1 AND position IN (6, 7)`,
      JSON.stringify({ ...envelope, data: { positions: [{ toString: 0 }] } }),
    );
    await log.alerts('unexplained_tombstone', 6);
  });

  test.concurrent('alert on a row that is changed together with its stored hash', async () => {
    const { log } = await signedLog(600);
    await log.tamper(
      `WITH event AS (UPDATE gate.events SET body = 'forged' WHERE workspace = $1 AND position = 11)
       UPDATE audit.tiles SET hashes = overlay(hashes PLACING $2 FROM 321) WHERE ${OF_TREE} AND level = 0 AND index = 0`,
      leafOf('forged'),
    );
    await log.alerts('tree_damaged', null);
  });

  test.concurrent.each([
    ['other hashes', async () => Buffer.alloc(64, 1)],
    ['its own root', (log) => log.root(2)],
  ])('do not build on a tile that was replaced with %s', async (_, forge) => {
    const { log, signed } = await signedLog(2);
    await log.tamper(`UPDATE audit.tiles SET hashes = $2 WHERE ${OF_TREE}`, await forge(log));
    await log.append(1);
    await expect(log.ask('proveInclusion', { positions: [3] })).rejects.toMatchObject({
      code: 'unavailable',
    });
    await log.alerts('tree_damaged', null);
    expect(await log.checkpoint()).toEqual(signed);
  });

  test('sign nothing and are not ready on a log that was cut and has grown again, until it has a new origin', async () => {
    const { log, signed } = await signedLog(9);
    await log.tamper(
      `WITH head AS (UPDATE gate.workspaces SET position = 6 WHERE name = $1)
       DELETE FROM gate.events WHERE workspace = $1 AND position > 6`,
    );
    await log.alerts('behind', 9);
    await log.append(6);
    await expect(log.ask('proveInclusion', { positions: [12] })).rejects.toMatchObject({
      code: 'unavailable',
    });
    expect(await log.checkpoint()).toEqual(signed);
    expect((await fetch(`${replica.url}/readyz`)).status).toBe(503);

    await site.sql.query('UPDATE audit.trees SET retired_at = now() WHERE workspace = $1', [log.workspace]);
    const restarted = await log.signed(12);
    expect(restarted.origin).not.toBe(signed.origin);
    expect(restarted.root).toEqual(await log.root(12));
    expect((await fetch(`${replica.url}/readyz`)).status).toBe(200);
  });
});

describe('one replica', () => {
  let site;
  beforeAll(async () => void (site = await installation()));
  afterEach(async () => {
    await site.stopServices();
    await site.sql.query('DELETE FROM gate.workspaces; UPDATE audit.trees SET retired_at = now()');
  });
  afterAll(() => site?.dispose());

  /** `checkpoint` is the one of three events, and `signed` the one of five. */
  async function signedAtThreeAndFive() {
    await site.start();
    const log = await site.newLog(3);
    await log.signed(3);
    const { checkpoint } = await log.ask('readCheckpoint');
    await log.append(2);
    await log.ask('proveInclusion', { positions: [5] });
    return { log, checkpoint, signed: await log.signed(5) };
  }

  test('a tree of three levels of tiles has the right root', async () => {
    await site.start();
    const log = await site.newLog(65_800);
    expect((await log.signed(65_800)).root).toEqual(await log.root(65_800));
  });

  test('signs no fork when the log and its own tables are put back together', async () => {
    const { log, checkpoint, signed } = await signedAtThreeAndFive();
    await log.tamper(
      `WITH event AS (UPDATE gate.events SET body = 'forged' WHERE workspace = $1 AND position > 3)
       UPDATE audit.trees SET size = 3, checkpoint = $2 WHERE workspace = $1`,
      checkpoint,
    );
    await log.append(1);
    await log.alerts('behind', 5);

    await site.stopServices();
    await site.start();
    await expect(log.ask('proveInclusion', { positions: [6] })).rejects.toMatchObject({
      code: 'unavailable',
    });
    expect(await log.checkpoint()).toEqual(signed);
  });

  test('signs no fork of an origin that was retired and is brought back at an earlier size', async () => {
    const { log, checkpoint, signed } = await signedAtThreeAndFive();
    await log.tamper('UPDATE audit.trees SET retired_at = now() WHERE workspace = $1');
    await eventually(async () => expect((await log.signed(5)).origin).not.toBe(signed.origin));
    await log.tamper(
      `WITH event AS (UPDATE gate.events SET body = 'forged' WHERE workspace = $1 AND position > 3),
         newer AS (UPDATE audit.trees SET retired_at = now() WHERE workspace = $1 AND retired_at IS NULL RETURNING 1)
       UPDATE audit.trees SET size = 3, checkpoint = $2, retired_at = NULL
       WHERE origin = $3 AND (SELECT count(*) FROM newer) = 1`,
      checkpoint,
      signed.origin,
    );
    await log.alerts('behind', 5);
    expect(await log.checkpoint()).toEqual(signed);
  });

  test('takes a new key only beside the old one, and then signs with both', async () => {
    await site.start();
    const log = await site.newLog(3);
    const signed = await log.signed(3);
    const oldKey = readVerifierKey((await log.ask('readCheckpoint')).key);
    const HOLDPOINT_SIGNING_KEY = `the next ${SECRET}`;
    await site.stopServices();
    await site.start({ HOLDPOINT_SIGNING_KEY });
    await log.alerts('unknown_key', null);

    await site.stopServices();
    await site.start({ HOLDPOINT_SIGNING_KEY, HOLDPOINT_PREVIOUS_SIGNING_KEY: SECRET });
    expect(await log.signed(3)).toEqual(signed);
    const { checkpoint, key } = await log.ask('readCheckpoint');
    expect(key).not.toBe(oldKey.text);
    expect(openNote(readNotes(checkpoint)[0], [oldKey])).toEqual(signed);
    await log.reaches({ status: 'verified' });
  });

  test('sends each new checkpoint to a file, a webhook and a chat, and tries again after a failure', async () => {
    const [path, secret] = [join(tempFolder(), 'kept.txt'), Buffer.alloc(32, 7).toString('base64')];
    const [hooked, posted] = [[], []];
    let status = 500;
    const server = createServer(async (request, response) => {
      const { data } = new Webhook(secret).verify(await text(request), request.headers);
      if (status === 204) hooked.push(data.checkpoint);
      response.writeHead(status, { connection: 'close' }).end();
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    await site.bus.answer(postText('slack'), async (post) => void posted.push(post));
    try {
      const log = await site.newLog(2);
      await site.start({
        HOLDPOINT_CHECKPOINT_EVERY_SECONDS: '1',
        HOLDPOINT_CHECKPOINT_PATH: path,
        HOLDPOINT_CHECKPOINT_CHAT: 'slack:C1',
        HOLDPOINT_CHECKPOINT_WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/`,
        HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET: secret,
      });
      await log.reaches({
        deliveries: [
          { size: 2 },
          { size: 2 },
          { target: 'webhook', size: null, failure: expect.stringContaining('500') },
        ],
      });
      const first = (await log.ask('readCheckpoint')).checkpoint;
      status = 204;
      await eventually(() => expect(hooked).toEqual([first]));
      await log.append(1);
      await log.reaches({ deliveries: Array(3).fill({ size: 3, failure: null }) });

      const both = [first, (await log.ask('readCheckpoint')).checkpoint];
      expect(hooked).toEqual(both);
      expect(posted).toEqual(both.map((text) => ({ chat: 'C1', text })));
      expect(readNotes(readFileSync(path, 'utf8')).map(({ size }) => size)).toEqual([2, 3]);
    } finally {
      server.close();
    }
  });

  test('names each bad setting, and never its value', async () => {
    const start = site.start({ HOLDPOINT_SIGNING_KEY: 'hunter2', HOLDPOINT_CHECKPOINT_CHAT: 'C1' });
    await expect(start).rejects.toThrow(
      /HOLDPOINT_SIGNING_KEY must be a secret.*HOLDPOINT_CHECKPOINT_CHAT must be/s,
    );
    await expect(start).rejects.not.toThrow('hunter2');
  });
});

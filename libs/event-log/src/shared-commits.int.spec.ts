import { ProblemError } from '@holdpoint/contracts';
import { eventually, tcpProxy, testDatabase } from '@holdpoint/testing';
import { currentTraceparent, withTraceparent } from '@holdpoint/tracing';
import { Client } from 'pg';
import { DatabaseClock } from './database-clock';
import { LogWriter, NOW, readHeads } from './index';
import {
  addWorkspace,
  append,
  event,
  MAX_EVENT_BYTES,
  openLog,
  upTo,
  wholeLog,
  writerOn,
} from './log.fixture';

let server, database, workspace, writer;

function runOn(engine) {
  beforeAll(async () => {
    server = await testDatabase(engine);
    database = await openLog(server.url);
  });
  afterAll(async () => {
    await database.close();
    await server.drop();
  });
  beforeEach(async () => {
    workspace = await addWorkspace(database);
    writer = writerOn(database);
  });
}

const logged = async () =>
  (await wholeLog(database, workspace)).map(({ position, stream }) => `${position} ${stream}`);

describe.each(['postgres', 'pglite'])('on %s', (engine) => {
  runOn(engine);

  test("the log's stamp moves with an append and not otherwise, and differs once a lost end has grown again", async () => {
    const stamps = (...events) =>
      writer.run(workspace, null, async (log) => (log.stage(events), [log.stampAtLock, log.stamp]));
    const [empty, grown] = await stamps(event('a'));
    expect(grown).not.toBe(empty);
    expect([await stamps(), await stamps()].flat()).toEqual(Array(4).fill(grown));

    await database.transaction(async (sql) => {
      await sql.query('ALTER TABLE gate.events DISABLE TRIGGER only_pruning');
      await sql.query('DELETE FROM gate.events WHERE workspace = $1', [workspace]);
      await sql.query('ALTER TABLE gate.events ENABLE ALWAYS TRIGGER only_pruning');
      await sql.query('UPDATE gate.workspaces SET position = 0 WHERE name = $1', [workspace]);
    });
    await append(writerOn(database), workspace, event('b'));

    expect(await logged()).toEqual(['1 b']);
    expect(await stamps()).not.toContain(grown);
  });

  test('two writers give out gapless positions, and a reader never sees a gap', async () => {
    const second = await openLog(server.url);
    const writers = [writer, writerOn(second)];
    const told = [];
    const senders = upTo(40).map(async (sender) => {
      for (const round of upTo(10)) {
        const name = `${sender}-${round}`;
        const [first, last] = await append(
          writers[sender % 2],
          workspace,
          event(name),
          event(name, { version: 2 }),
        );
        expect(last.position).toBe(first.position + 1);
        told.push(first, last);
      }
    });
    let isDone = false;
    const reader = async () => {
      while (!isDone) {
        const positions = (await wholeLog(database, workspace)).map(({ position }) => position);
        expect(positions).toEqual(upTo(positions.length));
      }
    };
    await Promise.all([Promise.all(senders).finally(() => (isDone = true)), reader()]).finally(() =>
      second.close(),
    );

    told.sort((a, b) => a.position - b.position);
    expect(told.map(({ position }) => position)).toEqual(upTo(800));
    expect((await wholeLog(database, workspace)).map(({ body }) => body)).toEqual(
      told.map(({ body }) => body),
    );
    expect((await readHeads(database, workspace)).get(workspace)).toBe(800);
  });

  test('commands that arrive together share a transaction, in order', async () => {
    await Promise.all(upTo(50).map((n) => append(writer, workspace, event(`e${n}`))));
    expect(await logged()).toEqual(upTo(50).map((n) => `${n} e${n}`));
    const commits = await database.query('SELECT DISTINCT xmin::text FROM gate.events WHERE workspace = $1', [
      workspace,
    ]);
    // The first went alone, and the rest queued behind it.
    expect(commits).toHaveLength(2);
  });

  test("each event carries its own sender's trace", async () => {
    const traces = upTo(3).map((n) => `00-${String(n).repeat(32)}-${'a'.repeat(16)}-01`);
    const send = async (trace) => {
      const own = currentTraceparent();
      const [{ body }] = await append(writer, workspace, event(trace));
      return [JSON.parse(body).traceparent, own];
    };
    const pairs = await Promise.all(traces.map((trace) => withTraceparent(trace, () => send(trace))));
    expect(pairs).toEqual(traces.map((trace) => [trace, trace]));
  });

  const refusal = new ProblemError('already_settled', 'No.');
  const huge = event('huge', { data: { text: 'é'.repeat(MAX_EVENT_BYTES / 2) } });
  const afterWriting = (error) => async (log) => {
    log.stage([event('half')]);
    await log.flush();
    throw error;
  };

  test.each([
    ['is refused', () => Promise.reject(refusal), { code: 'already_settled' }],
    ['is refused after it wrote', afterWriting(refusal), { code: 'already_settled' }],
    ['is too large', async (log) => log.stage([event('half'), huge]), { code: 'too_large' }],
    [
      'changes a table, and then is too large',
      async (log) => {
        await log.sql.query("INSERT INTO gate.events VALUES ($1, 99, 'half', 1, 'x', NULL, NULL, '{}')", [
          workspace,
        ]);
        log.stage([huge]);
      },
      { code: 'too_large' },
    ],
    ['crashes after it wrote', afterWriting(new TypeError('Oops.')), { message: 'Oops.' }],
    [
      'takes a version that is taken',
      async (log) => log.stage([event('half'), event('b')]),
      { code: '23505' },
    ],
    ['sends bad SQL', (log) => log.sql.query('SELECT 1 / 0'), { code: '22012' }],
    [
      'cannot read its gate',
      () => Promise.reject(new ProblemError('unavailable', 'Unknown event.')),
      { message: 'Unknown event.' },
    ],
  ])('a command that %s fails alone, and leaves none of its events', async (_, work, error) => {
    const good = (name) => append(writer, workspace, event(name));
    const [a, b, bad, c] = await Promise.allSettled([
      good('a'),
      good('b'),
      writer.run(workspace, null, work),
      good('c'),
    ]);
    expect(bad.reason).toMatchObject(error);
    expect([a, b, c].map(({ value }) => value?.[0].position)).toEqual([1, 2, 3]);
    expect(await logged()).toEqual(['1 a', '2 b', '3 c']);
  });

  test('a listener that throws after the commit neither loses the answer nor blocks the workspace', async () => {
    const committed = () => {
      throw new Error('A listener failed, as this test wants.');
    };
    writer = writerOn(database, { committed });
    const warn = jest.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    expect(await append(writer, workspace, event('a'))).toMatchObject([{ position: 1 }]);
    expect(await append(writer, workspace, event('b'))).toMatchObject([{ position: 2 }]);
    expect(warn).toHaveBeenCalledTimes(2);
    warn.mockRestore();
  });

  describe('a writer that has been alone', () => {
    /** Each run of the command, with what it saw. The last is the one that was answered. */
    async function runsOf(work = (log) => void log.stage([event('last')])) {
      const runs = [];
      await writer.run(workspace, null, async (log) => {
        runs.push({ isAhead: log.isAhead, position: log.position, now: log.lockedAt });
        work(log);
      });
      return runs;
    }
    const REDONE = [{ isAhead: true }, { isAhead: false }];
    const clock = async () => (await database.query(`SELECT ${NOW} AS now`))[0].now;

    beforeEach(async () => {
      for (const n of upTo(4)) await append(writer, workspace, event(`e${n}`));
    });
    afterEach(() => jest.restoreAllMocks());

    test("commits in one round trip, at a time that the database's clock showed meanwhile", async () => {
      const before = await clock();
      const trips = jest.spyOn(Client.prototype, 'query');
      const runs = await runsOf();
      // On a starved machine the lock comes too late, and the commit is redone.
      if (runs.length === 1) expect(trips).toHaveBeenCalledTimes(1);
      expect(runs[0].isAhead).toBe(true);
      // PGlite's clock has only milliseconds.
      expect(Date.parse(runs.at(-1).now)).toBeGreaterThanOrEqual(Date.parse(before) - 1);
      expect(runs.at(-1).now <= (await clock())).toBe(true);
      expect((await logged()).slice(4)).toEqual(['5 last']);
    });

    test.each([
      ['appends', undefined],
      ['only reads', () => undefined],
      [
        'refuses',
        (log) => {
          if (log.position === 4) throw refusal;
        },
      ],
    ])(
      'runs a command that %s again once another has written, and then waits for the lock',
      async (_, work) => {
        await append(writerOn(database), workspace, event('other'));
        expect(await runsOf(work)).toMatchObject([{ isAhead: true }, { isAhead: false, position: 5 }]);
        expect(await runsOf(() => undefined)).toMatchObject([{ isAhead: false }]);
      },
    );

    test.each([-2000, 60_000])('commits nothing at a time that is off by %d ms', async (offMs) => {
      jest.spyOn(DatabaseClock.prototype, 'timeAt').mockReturnValue(Date.parse(await clock()) + offMs);
      expect(await runsOf()).toMatchObject(REDONE);
      expect((await logged()).slice(4)).toEqual(['5 last']);
    });

    test('reads the clock for a deadline that is near', async () => {
      const soon = (log) => log.mindDeadline(new Date(Date.parse(log.lockedAt) + 100).toISOString());
      expect(await runsOf(soon)).toMatchObject(REDONE);
    });

    test('commits nothing on a wrong assumption', async () => {
      const runs = await runsOf((log) => {
        if (log.isAhead) log.assumeNone('SELECT FROM gate.events WHERE workspace = $1', [workspace]);
        log.stage([event(log.isAhead ? 'wrong' : 'right')]);
      });
      expect(runs).toMatchObject(REDONE);
      expect((await logged()).slice(4)).toEqual(['5 right']);
    });
  });

  test('a workspace that does not exist is not found', async () => {
    await expect(append(writer, 'nowhere', event('a'))).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('on a server', () => {
  runOn('postgres');

  test('a workspace that is locked holds up no other', async () => {
    const other = await addWorkspace(database);
    let waiting;
    await database.transaction(async (sql) => {
      await LogWriter.lock(sql, workspace, MAX_EVENT_BYTES);
      waiting = append(writer, workspace, event('late'));
      expect(await append(writer, other, event('free'))).toMatchObject([{ position: 1 }]);
      expect(await logged()).toEqual([]);
    });
    expect(await waiting).toMatchObject([{ position: 1 }]);
  });

  test('an outage acknowledges nothing and leaves no gap', async () => {
    const url = new URL(server.url);
    const proxy = await tcpProxy(Number(url.port));
    url.port = String(proxy.port);
    const distant = await openLog(url.href);
    try {
      const committed = jest.fn();
      writer = writerOn(distant, { committed });
      const interrupted = writer.run(workspace, null, async (log) => {
        log.stage([event('lost')]);
        await log.flush();
        proxy.cut();
      });
      const answers = await Promise.allSettled([interrupted, append(writer, workspace, event('queued'))]);
      expect(answers.map(({ reason }) => reason?.code)).toEqual(['unavailable', 'unavailable']);
      expect(committed).not.toHaveBeenCalled();
      proxy.heal();
      await eventually(() => append(writer, workspace, event('after')));
      expect(await logged()).toEqual(['1 after']);
    } finally {
      await distant.close();
      await proxy.close();
    }
  });
});

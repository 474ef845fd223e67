import { AnyEvent, ExactNumber, readOwnJson } from '@holdpoint/contracts';
import { testDatabase } from '@holdpoint/testing';
import { PAGE_BYTES, readLog, readStreams, streamVersion } from './index';
import { addWorkspace, append, event, openLog, upTo, wholeLog, writerOn } from './log.fixture';

describe.each(['postgres', 'pglite'])('on %s', (engine) => {
  let server, database, writer, workspace;
  beforeAll(async () => {
    server = await testDatabase(engine);
    database = await openLog(server.url);
    writer = writerOn(database);
    workspace = await addWorkspace(database);
    await append(writer, await addWorkspace(database), event('a'));
    await append(
      writer,
      workspace,
      event('access', { agent: null }),
      event('a', { task: 't1' }),
      event('b', { agent: 'ops', task: 't2' }),
      event('a', { task: 't1', version: 2 }),
    );
  });
  afterAll(async () => {
    await database.close();
    await server.drop();
  });

  test.each([
    `UPDATE gate.events SET body = '{}'`,
    'DELETE FROM gate.events',
    'TRUNCATE gate.events',
    `INSERT INTO gate.events SELECT * FROM gate.events ON CONFLICT (workspace, position) DO UPDATE SET body = '{}'`,
  ])('the database refuses %s', async (statement) => {
    await expect(database.query(statement)).rejects.toThrow('The log is append-only');
    expect(await wholeLog(database, workspace)).toHaveLength(4);
  });

  test('an event is a CloudEvent that keeps NUL, lone surrogates and every digit', async () => {
    const own = await addWorkspace(database);
    const data = { z: '\0 \ud800 \\ " {NULL} 😀', a: new ExactNumber('9007199254740993') };
    const [staged] = await append(writer, own, event('a', { data }));
    const [{ body }] = await wholeLog(database, own);
    expect(body).toBe(staged.body);
    expect(AnyEvent.parse(readOwnJson(body))).toMatchObject({
      workspace: own,
      position: '1',
      streamversion: 1,
      data,
    });
  });

  test.each([
    [{ after: 1, before: 4 }, [2, 3]],
    [{ limit: 2, newestFirst: true }, [4, 3]],
    [{ agents: ['ops'] }, [3]],
    [{ agents: [] }, []],
    [{ agents: 'any' }, [2, 3, 4]],
    [{ task: 't1' }, [2, 4]],
    [{ streams: ['access'] }, [1]],
  ])('the range %j holds only its own events', async (range, positions) => {
    const events = await readLog(database, workspace, { limit: 10, ...range });
    expect(events.map(({ position }) => position)).toEqual(positions);
  });

  test('a page of large events is cut short, and the next one goes on from it', async () => {
    const own = await addWorkspace(database);
    const data = { text: 'x'.repeat(PAGE_BYTES / 10) };
    await append(writer, own, ...upTo(12).map((n) => event(`e${n}`, { data })));
    expect((await wholeLog(database, own)).map(({ position }) => position)).toEqual(upTo(10));
    expect(await readLog(database, own, { after: 10, limit: 99 })).toHaveLength(2);
  });

  test("streams are read whole and in order, with the database's time even if there are none", async () => {
    const { streams } = await readStreams(database, workspace, ['a', 'none']);
    expect([...streams].map(([name, events]) => [name, events.map(({ position }) => position)])).toEqual([
      ['a', [2, 4]],
    ]);
    const { now } = await readStreams(database, workspace, []);
    expect(new Date(now).toISOString()).toBe(now);
    expect(await streamVersion(database, workspace, 'a')).toBe(2);
    expect(await streamVersion(database, workspace, 'none')).toBe(0);
  });
});

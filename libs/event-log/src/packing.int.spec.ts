import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readOwnJson } from '@holdpoint/contracts';
import { testDatabase } from '@holdpoint/testing';
import { eraseStream, PAGE_BYTES, readLog, readStreams } from './index';
import { addWorkspace, append, event, openLog, upTo, wholeLog, writerOn } from './log.fixture';
import { pack, PACKING_TABLES, unpack } from './packing';
import { PHRASES } from './phrases';

const sha256 = (text) => createHash('sha256').update(text).digest('base64');
const PROMPT = `Mend "it" $& $1 \\ \0 \x01 \x05 \ud800 😀 ","position":" ${'and more '.repeat(20)}`;

function request(stream, userRequest = PROMPT, task = 't1', more = {}) {
  const made = event(stream, { task, data: { agent: 'ci', ...more, userRequest } });
  return { ...made, fact: { ...made.fact, type: 'holdpoint.gate.requested.v1' } };
}

test('the way that rows are packed never changes, since stored rows depend on it', () => {
  const phrases = PACKING_TABLES.PackEvents1798000000250.match(/chr\(\d+\) \|\| '\w?', '[^']+'/g);
  expect(phrases).toHaveLength(PHRASES.length);
  expect(sha256(phrases.join())).toBe('fXDLRh/Gp2eINQV1u0qwFVjZGWAY8yPGebGGn8Ra2Ek=');
});

test("a recorded log's gate events come back the same, from rows of under two thirds of their size", () => {
  const file = join(__dirname, '../../../apps/e2e/src/compatibility/logs/0.2.0/export.ndjson');
  const bodies = readFileSync(file, 'utf8').match(/^.*"type":"holdpoint\.gate\..*$/gm);
  const packed = bodies.map((body) => pack('default', { fact: readOwnJson(body), task: 't', body }));
  expect(packed.map(({ row, prompt }) => unpack(row, prompt?.json ?? null))).toEqual(bodies);
  expect(packed.map(({ row }) => row).join().length / bodies.join().length).toBeLessThan(2 / 3);
});

describe.each(['postgres', 'pglite'])('on %s', (engine) => {
  let server, database, writer, workspace;
  beforeAll(async () => {
    server = await testDatabase(engine);
    database = await openLog(server.url);
    writer = writerOn(database);
  });
  afterAll(async () => {
    await database.close();
    await server.drop();
  });
  beforeEach(async () => (workspace = await addWorkspace(database)));

  const copiesOf = async (text) =>
    (await database.query('SELECT body FROM gate.events UNION ALL SELECT prompt FROM gate.prompts')).filter(
      ({ body }) => body.includes(text),
    ).length;
  const bodiesOf = (events) => events.map(({ body }) => body);

  test('every reader gets each event to the byte, whatever its text', async () => {
    const sent = bodiesOf(
      await append(
        writer,
        workspace,
        request('a'),
        request('b', PROMPT, 't1', { ask: { userRequest: PROMPT, position: '","position":"' } }),
        request('c', PROMPT, 't1', { ask: 'x'.repeat(20_000) }),
        request('d', 'Short'),
        request('e', null),
      ),
    );
    expect(bodiesOf(await wholeLog(database, workspace))).toEqual(sent);
    const { streams } = await readStreams(database, workspace, [...'abcde']);
    expect([...'abcde'].flatMap((name) => bodiesOf(streams.get(name)))).toEqual(sent);
    const statement =
      'SELECT gate.whole(body) AS body FROM gate.events WHERE workspace = $1 ORDER BY position';
    expect(bodiesOf(await database.query(statement, [workspace]))).toEqual(sent);
  });

  test('SQL unpacks every phrase as the services do', async () => {
    const body = PHRASES.join('A');
    const { row } = pack(workspace, { ...request('a', null), body });
    expect(row.length).toBeLessThan(3 * PHRASES.length);
    expect(unpack(row, null)).toBe(body);
    expect(await database.query('SELECT gate.whole($1) AS body', [row])).toEqual([{ body }]);
  });

  test('a prompt is stored once for a task, and goes with the last gate that had it', async () => {
    const prompt = `Refund Ada. ${PROMPT}`;
    const [first] = await append(writer, workspace, request('a', prompt), request('b', prompt));
    const [third] = await append(writer, workspace, request('c', prompt), request('other', prompt, 't2'));
    expect(await copiesOf('Refund Ada')).toBe(2);

    await eraseStream(database, workspace, 'a');
    await eraseStream(database, workspace, 'other');
    await eraseStream(database, workspace, 'b');
    const log = await wholeLog(database, workspace);
    expect(JSON.parse(log[0].body).erasedLeafHash).toBe(sha256(`\0${first.body}`));
    expect(log[2].body).toBe(third.body);
    expect(await copiesOf('Refund Ada')).toBe(1);

    await eraseStream(database, workspace, 'c');
    expect(await copiesOf('Refund Ada')).toBe(0);
    const [again] = await append(writer, workspace, request('d', prompt));
    expect((await wholeLog(database, workspace)).at(-1).body).toBe(again.body);
  });

  test('a prompt cannot be changed, and an event that has lost its own is not read as one without', async () => {
    await append(writer, workspace, request('a', `Lost. ${PROMPT}`));
    await expect(database.query(`UPDATE gate.prompts SET prompt = '""'`)).rejects.toThrow('append-only');
    await database.query(`DELETE FROM gate.prompts WHERE prompt LIKE '"Lost%'`);
    const [{ body }] = await wholeLog(database, workspace);
    expect(() => readOwnJson(body)).toThrow();
  });

  test("prompts count towards a page's size", async () => {
    const prompt = 'x'.repeat(PAGE_BYTES / 10);
    await append(writer, workspace, ...upTo(12).map((n) => request(`e${n}`, prompt)));
    expect(await readLog(database, workspace, { limit: 99 })).toHaveLength(10);
  });

  test('0.1.0, which would sign a row as it is stored, can no longer read the log', async () => {
    const itsQuery =
      'SELECT body FROM (SELECT *, 0 AS bytes_before FROM gate.events) sized WHERE bytes_before < 1';
    await expect(database.query(itsQuery)).rejects.toThrow('ambiguous');
  });
});

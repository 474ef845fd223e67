import { randomBytes } from 'node:crypto';
import { collect } from '@holdpoint/console';
import { eventually } from '@holdpoint/testing';
import { bash, claimOf, REJECT, request, rules } from '@holdpoint/testing/api';
import { sql } from '@holdpoint/testing/tables';
import fc from 'fast-check';
import { startGateService } from '../gate-service.fixture';
import { queryOf, vectorsOf } from './words';

describe('search', () => {
  let stack, admin, agent;
  const idsOf = ({ items }) => items.map(({ id }) => id);
  const gates = async (q, as = admin) => idsOf(await as.listGates({ q }));
  const tasks = async (q, as = admin) => idsOf(await as.listTasks({ q }));
  const matches = async (text, typed) => {
    const query = 'SELECT FROM unnest($1::tsvector[]) AS words WHERE words @@ $2::tsquery';
    return (await sql(stack, query, [await vectorsOf(text), queryOf(typed)])).length > 0;
  };

  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent(rules({ tool: 'Read', ruling: 'allow' }));
  });
  afterAll(() => stack?.stop());

  test.each([
    [
      'mail Ana.Lopez@example.com now',
      ['ana.lopez@example.com', 'lopez', '@example.com', 'LOP'],
      ['ana@example.com'],
    ],
    ['GET /users?email=ana%40example.com', ['ana@example.com', 'ana%40example.com'], []],
    [
      'order ORD-10425 and INV00077',
      ['10425', '#10425', 'ord-104', 'inv00077', '00077', '"77"'],
      ['"1042"', '425'],
    ],
    [
      '/srv/app/src/billing/InvoiceService.ts',
      ['billing/invoice', 'service.ts', 'src\\billing'],
      ['app/billing'],
    ],
    [
      'José Müller, Straße 5, Łódź',
      ['jose muller', 'MÜLLER josé', 'Jose\u0301', 'strasse', 'lodz'],
      ['"muller jose"'],
    ],
    [
      '田中太郎様へのご返金（ｶﾞｲﾄﾞ）注文１２３',
      ['田中', '太郎', '返金', 'ガイド', '注文123'],
      ['中田', 'カイト'],
    ],
    ['김철수에게 Иван Петров สมชาย', ['김철수', 'ПЕТРОВ', 'สมชาย'], ['철김']],
    [
      `echo "it's done" && rm -rf !(a|b):*`,
      [`"it's done"`, '“it’s done”', 'rm -rf', '!(a|b):*', '"echo', "'rm"],
      ['rm OR ls'],
    ],
    ['nul\0byte \ud800 zero\u200bwidth', ['byte', 'nul\0', 'zerowidth'], ['z']],
    [
      `${'word '.repeat(20_000)}late.one@example.com`,
      ['late.one@example.com', 'word late'],
      ['other@example.com'],
    ],
  ])('in sample %#, it finds what one would expect and no more', async (text, found, missed) => {
    const typed = [...found, ...missed];
    const results = await Promise.all(typed.map((each) => matches(text, each)));
    expect(typed.filter((_, index) => results[index])).toEqual(found);
  });

  test('any text finds itself', async () => {
    const texts = fc.sample(fc.string({ unit: 'binary', minLength: 1, maxLength: 20 }), {
      seed: 20,
      numRuns: 300,
    });
    const vectors = await Promise.all(texts.map((text) => vectorsOf(text)));
    const pairs = vectors.flatMap(([words], index) => (words ? [[words, queryOf(texts[index])]] : []));
    const missed =
      'SELECT * FROM unnest($1::tsvector[], $2::tsquery[]) AS each (words, query) WHERE NOT words @@ query';
    expect(pairs.length).toBeGreaterThan(100);
    expect(
      await sql(stack, missed, [pairs.map(([words]) => words), pairs.map(([, query]) => query)]),
    ).toEqual([]);
  });

  test('a megabyte of marks, which would take minutes to normalise at once, is read to its end', async () => {
    expect(await matches(`a${'\u0f71\u0f72\u0e38'.repeat(100_000)} finish`, 'finish')).toBe(true);
  });

  test('it says why it cannot search for something', async () => {
    for (const q of ['', ' ', '&& |']) await expect(gates(q)).rejects.toThrow('no letter or digit');
    await expect(gates('a '.repeat(33))).rejects.toThrow('over 32 words');
  });

  test('it finds what was written just now, in an ask, a note or a message, for those who may read it', async () => {
    const task = { key: 'ticket-81', title: 'Complaint of Okonkwo' };
    const ask = { kind: 'tool', name: 'refund', args: { amount: 4711, to: { 'ada@example.org': true } } };
    const gate = await agent.openGate(request({ task, ask }));
    expect(await gates('okonkwo 4711 ada@example.org ticket-81')).toEqual([gate.id]);
    await admin.decideGate(gate.id, { ...REJECT, note: 'Duplicate' });
    await admin.sendMessage(gate.task.id, { text: 'Phone her instead' });
    expect(await gates('duplicate 4711')).toEqual([gate.id]);
    expect([await gates('phone'), await tasks('phone'), await tasks('4711')]).toEqual([
      [],
      [gate.task.id],
      [gate.task.id],
    ]);
    expect(await gates('4711', agent)).toEqual([gate.id]);
    for (const stranger of [await admin.newAgent(), await admin.newPerson({ agents: ['default'] })])
      expect([await gates('4711', stranger), await tasks('phone', stranger)]).toEqual([[], []]);
  });

  test('a masked secret cannot be found, and is not in the index', async () => {
    const secret = `ghp_${randomBytes(18).toString('hex')}`;
    const { id } = await agent.openGate(request({ ask: bash(`publish --token ${secret}`) }));
    expect([await gates('publish'), await gates(secret)]).toEqual([[id], []]);
  });

  test("a prompt is indexed once, and is still found after that gate's erasure", async () => {
    const ask = { kind: 'tool', name: 'Read', args: {} };
    const open = () =>
      agent.openGate(request({ task: { key: 'chat' }, ask, userRequest: 'Look up Nakamura' }));
    const [first, second] = [await open(), await open(), await open()];
    expect(await gates('nakamura')).toEqual([first.id]);
    await agent.claimGate(first.id, claimOf(ask));
    await admin.eraseGate(first.id, { reason: 'Asked' });
    expect(await gates('nakamura')).toEqual([second.id]);
  });

  test('an ask of a megabyte of different words is found by its first and its last', async () => {
    const words = Array.from({ length: 140_000 }, (_, index) => `w${(index + 36 ** 4).toString(36)}`);
    const { id } = await agent.openGate(request({ ask: { kind: 'plan', text: words.join(' ') } }));
    expect([await gates(`"${words[0]}"`), await gates(`"${words.at(-1)}"`)]).toEqual([[id], [id]]);
  });

  test('a log that was never indexed, as one of 0.1.0, gives the same index, with or without a search', async () => {
    const rows = () =>
      sql(stack, 'SELECT position, part, prompt, task, md5(words::text) FROM gate.search ORDER BY 1, 2');
    await gates('anything');
    const before = await rows();
    await sql(stack, 'DELETE FROM gate.search_progress; DELETE FROM gate.search');
    await admin.newPerson();
    await eventually(async () => expect(await rows()).toEqual(before));
  });

  test('a common word gives every match once and in order, also where only old rows have it', async () => {
    const { id } = await agent.openGate(request({ ask: bash('seed') }));
    await admin.decideGate(id, REJECT);
    // Rows for tasks alone, since a task is read from its row.
    await sql(
      stack,
      `WITH copies AS (
         INSERT INTO gate.tasks SELECT made.* FROM generate_series(1, 6000) AS n, gate.tasks t, json_populate_record(t,
           json_build_object('id', 't' || n, 'position', 1000000 + n, 'state', replace(t.state, t.id, 't' || n))) AS made
         WHERE t.id = (SELECT task FROM gate.gates WHERE id = $1) RETURNING *)
       INSERT INTO gate.search (position, part, workspace, task, words)
       SELECT position, 0, workspace, id, (CASE WHEN position <= 1003500 THEN 'ancient' ELSE 'modern' END || ' always')::tsvector FROM copies`,
      [id],
    );
    const from = (first, count) => Array.from({ length: count }, (_, index) => `t${first - index}`);
    expect(await tasks('always')).toEqual(from(6000, 50));
    expect(await tasks('modern')).toEqual(from(6000, 50));
    expect(idsOf({ items: await collect(admin.listTasks({ q: 'ancient', limit: 500 })) })).toEqual(
      from(3500, 3500),
    );
  });
});

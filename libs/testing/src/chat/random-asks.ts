import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { type Card, ChatFailure, type ChatPlatform, detailOf, FRESH_VIEW, gateCard } from '@holdpoint/cards';
import { Ask, type Gate, LIMITS } from '@holdpoint/contracts';
import fc from 'fast-check';
import { SEED } from '../seed';
import type { FakeChat } from './fake-chat';
import { aDecision, aGate, TASK } from './gates';
import { SAMPLE_URL } from './samples';

const RUNS = 100;
const AWKWARD = [
  ...['```', '`', '</pre>', '<b>', '&', '&amp;', '<', '>', '*', '_', '~', '|', '\\', '# ', '> ', '- ', '"'],
  ...['@everyone ', '<!channel>', '<@U123>', '@maria ', '/stop ', '[a](https://evil.example)', ' evil.com '],
  ...[
    '\n',
    '\r',
    '\t',
    ' ',
    '\0',
    '\x1b[2J',
    '\u200b',
    '\u202e',
    '\u{e0100}',
    '\ud800',
    '\u0301',
    '😀',
    '語',
  ],
];
const piece = fc.oneof(
  fc.constantFrom(...AWKWARD),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 4 }),
  fc.constant('word '),
);

/** Mostly short, and now and then as long as the API allows. */
const text = (most: number) =>
  fc
    .tuple(
      fc.array(piece, { minLength: 1, maxLength: 8 }),
      fc.constantFrom(0, 0, 0, 0, 90, 700, 2500, 6000, most),
    )
    .map(([pieces, length]) => pieces.join('').padEnd(length, pieces.join('')).slice(0, most));
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const few = <T>(value: fc.Arbitrary<T>, most: number) =>
  fc.oneof(
    fc.array(value, { minLength: 1, maxLength: 3 }),
    fc.tuple(value, fc.integer({ min: 1, max: most })).map(([item, length]) => Array<T>(length).fill(item)),
  );
const [key, title, note, huge] = [
  text(LIMITS.keyLength),
  text(LIMITS.titleLength),
  text(LIMITS.noteLength),
  text(LIMITS.bodyBytes - 100),
];
const ofKind = <T>(kind: string, fields: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(fields).map((ask) => ({ ...ask, kind }));

const args = fc.oneof(
  fc.record({ command: huge }),
  fc.record({ file_path: title, old_string: note, new_string: note }),
  fc.record({ file_path: title, content: huge }),
  fc.dictionary(key, note, { maxKeys: 4 }),
);
const option = fc.record({ label: title, description: maybe(key) });
const question = fc.record({
  text: note,
  options: maybe(few(option, LIMITS.options)),
  multiple: fc.boolean(),
});
const tool = ofKind('tool', {
  name: key,
  server: maybe(key),
  args,
  context: maybe(fc.record({ cwd: title })),
});
const asks = fc
  .oneof(
    { arbitrary: tool, weight: 3 },
    ofKind('question', {
      questions: few(question, LIMITS.questions).map((all) =>
        all.map((each, id) => ({ ...each, id: `q${id}` })),
      ),
    }),
    ofKind('visual', {
      captures: few(fc.record({ label: title }), LIMITS.captures),
      judge: maybe(fc.record({ verdict: fc.constant('fail'), reasons: few(note, 20) })),
    }),
    ofKind('model_change', { from: key, to: key, reason: maybe(huge) }),
    ofKind('plan', { text: huge }),
    ofKind('workflow', { workflow: key, step: key, data: maybe(note) }),
  )
  .filter((ask) => JSON.stringify(ask).length < 8 * LIMITS.bodyBytes)
  .map((ask) => Ask.parse(ask));

const cases = fc.record({
  ask: asks,
  title,
  intent: fc.option(note),
  safetyHold: fc.option(
    fc.record({ reason: note, enforcement: fc.constantFrom('paused', 'unknown', 'soft') }),
    { freq: 2 },
  ),
  delegation: fc.option(fc.record({ fromAgent: key, team: key }), { freq: 2 }),
  said: note,
});

/**
 * Sends the cards of random asks through an adapter to its fake. Each must be accepted, pending and settled, with
 * nothing in it alive but our own link, and with no Approve if it is cut. So must the first page of its Show all.
 */
export async function checkRandomAsks(platform: ChatPlatform, fake: FakeChat): Promise<void> {
  let sends = 0;
  const property = fc.asyncProperty(cases, async ({ title, said, ...fields }) => {
    const gate = aGate({ ...fields, task: { ...TASK, title } });
    const decision = aDecision({ note: said, onBehalfOf: { id: 'x', name: title } });
    const outcome = { result: 'failed', summary: said, at: decision.at } as const;
    const settled: Gate = { ...gate, status: 'claimed', decision, claim: { at: decision.at, outcome } };
    const cardOf = (state: Gate) => gateCard({ gate: state, url: SAMPLE_URL }, FRESH_VIEW, platform);
    const chat = fake.addChannel();
    const send = (card: Card) =>
      patiently(() => platform.send({ chat }, card, { key: `k${++sends}`, isUrgent: true }));

    const id = await send(cardOf(gate));
    const [pending] = fake.messages(chat);
    const isCut = pending?.text.includes('✂ Cut');
    const verbs = pending?.buttons.map(({ data }) => data.split(':')[0]) ?? [];
    assert(verbs.includes('reject'));
    assert.equal(verbs.includes('whole'), isCut);
    assert(!isCut || !verbs.some((verb) => verb === 'approve' || verb === 'pick'));

    await patiently(() => platform.edit(chat, id, cardOf(settled)));
    const [edited] = fake.messages(chat);
    assert.deepEqual(edited?.buttons, []);
    assert.match(edited.text, /(Approved|Answered|Allowed) by admin/);

    const [page] = isCut ? detailOf(gate, 'whole', platform) : [];
    if (page && 'blocks' in page) await send(page);
    const live = [pending, ...fake.messages(chat)].flatMap((message) => message?.live ?? []);
    assert.deepEqual(
      live.filter((each) => each !== SAMPLE_URL),
      [],
    );
    assert.deepEqual(fake.violations, []);
  });
  // A counterexample can be a megabyte, so only its seed and its path are told.
  const { failed, errorInstance, counterexamplePath } = await fc.check(property, {
    seed: SEED,
    numRuns: RUNS,
    endOnFailure: true,
  });
  if (failed) {
    const why = [String(errorInstance).slice(0, 2000), ...fake.violations].join('\n');
    throw new Error(`Seed ${SEED}, case ${counterexamplePath}: ${why}`);
  }
}

async function patiently<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof ChatFailure && error.kind === 'rate_limited')) throw error;
    await delay(error.more.retryAfterMs);
    return patiently(call);
  }
}

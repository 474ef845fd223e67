import { gzipSync } from 'node:zlib';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { Fault, verifyExport } from '../index';
import { at, fileOf, Log } from '../log.fixture';

const threeRuns = () => new Log().run('a').run('b').run('c');
const log = threeRuns();
const { lines } = log;
const file = fileOf(lines);
const check = (bytes, kept = []) => verifyExport([bytes], [log.checkpoint(), ...kept]);
const faultsOf = async (report) => (await report).faults.map(({ kind, position }) => [kind, position]);

describe('the tree', () => {
  test('a whole export verifies, however its bytes arrive and whatever its encoding and line ends', async () => {
    const property = fc.asyncProperty(
      fc.integer({ min: 1, max: 900 }),
      fc.constantFrom(
        (text) => Buffer.from(text),
        (text) => Buffer.from(`\uFEFF${text}`),
        (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
        (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
      ),
      fc.constantFrom('\n', '\r\n'),
      fc.nat(2),
      async (size, encode, end, ends) => {
        const bytes = encode(lines.join(end) + end.repeat(ends));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        expect(await verifyExport(chunks, [log.checkpoint()])).toMatchObject({
          faults: [],
          events: 12,
          gates: { checked: 3 },
        });
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 50 });
  });

  test('no changed byte goes unnoticed', async () => {
    const property = fc.asyncProperty(
      fc.nat(file.length - 2),
      fc.integer({ min: 1, max: 255 }),
      async (index, flip) => {
        const changed = Buffer.from(file);
        changed[index] ^= flip;
        const faults = await check(changed).then(
          (report) => report.faults,
          (error) => [error],
        );
        expect(faults[0]).toBeInstanceOf(Fault);
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 1000 });
  });

  test.each([
    ['a removed line', lines.toSpliced(4, 1), 'removed', 5],
    ['a removed start', lines.slice(3), 'removed', 1],
    ['a repeated line', lines.toSpliced(5, 0, lines[4]), 'repeated', 5],
    ['a line repeated at the end', [...lines, lines[2]], 'repeated', 3],
    ['swapped neighbours', lines.with(4, lines[5]).with(5, lines[4]), 'out_of_order', 5],
    ['lines swapped far apart', lines.with(1, lines[9]).with(9, lines[1]), 'out_of_order', 2],
    ['a changed position', lines.with(4, lines[4].replace('"5"', '"8"')), 'changed', 5],
    ['a garbled line', lines.with(6, lines[6].slice(1)), 'changed', 7],
    ['a changed word', lines.with(4, lines[4].replace('deploy', 'depl0y')), 'changed', null],
    ['a cut tail', lines.slice(0, 9), 'cut', 10],
    ['a cut inside a line', [...lines.slice(0, 9), lines[9].slice(0, 30)], 'cut', 10],
    ['an empty file', [], 'cut', 1],
  ])('%s is named, with its place where that can be known', async (_, edited, kind, position) => {
    expect(await faultsOf(check(fileOf(edited)))).toEqual([[kind, position]]);
  });

  test('kept checkpoints narrow down where a byte was changed', async () => {
    const edited = fileOf(lines.with(4, lines[4].replace('deploy', 'depl0y')));
    const { faults } = await check(edited, [log.checkpoint(3), log.checkpoint(7)]);
    expect(faults[0].message).toContain('from position 4 to 7');
    expect(await faultsOf(check(edited, [log.checkpoint(4), log.checkpoint(5)]))).toEqual([['changed', 5]]);
  });

  test('a history that is rewritten or shortened, and signed again, passes alone but not against a kept checkpoint', async () => {
    const [rewritten, shortened] = [new Log().run('a').run('x').run('c'), new Log().run('a')];
    expect(await faultsOf(rewritten.verify())).toEqual([]);
    expect(await faultsOf(rewritten.verify([rewritten.checkpoint(), log.checkpoint(8)]))).toEqual([
      ['rewritten', null],
    ]);
    expect(await faultsOf(rewritten.verify([rewritten.checkpoint(), log.checkpoint()]))).toEqual([
      ['rewritten', null],
    ]);
    expect(await faultsOf(shortened.verify([shortened.checkpoint(), log.checkpoint(8)]))).toEqual([
      ['cut', 5],
    ]);
  });

  test('lines after the checkpoint are not counted as verified', async () => {
    expect(await log.verify([log.checkpoint(8)])).toMatchObject({
      faults: [],
      events: 8,
      uncovered: 4,
      gates: { checked: 2 },
    });
  });

  test.each([
    ['not text in UTF-8', Buffer.from(`${file}`, 'utf16le')],
    ['compressed', gzipSync(file)],
    ['CR alone', Buffer.from(lines.join('\r'))],
    ['over 16 MiB', Buffer.alloc(17 * 2 ** 20, 'x')],
  ])('a file that is %s is refused by that name', async (cause, bytes) => {
    await expect(check(bytes)).rejects.toThrow(cause);
  });
});

describe('erasure', () => {
  test('leaves a log that verifies, also against a checkpoint from before', async () => {
    const erased = threeRuns().erase('b');
    expect(await erased.verify([erased.checkpoint(), log.checkpoint()])).toMatchObject({
      faults: [],
      gates: { checked: 2, erased: 1 },
    });
  });

  test('a tombstone needs an erasure event that a checkpoint covers', async () => {
    expect(await faultsOf(threeRuns().hide(8).verify())).toEqual([['unexplained_tombstone', 8]]);
    const { faults } = await threeRuns().erase('b').verify([log.checkpoint()]);
    expect(faults).toMatchObject([{ position: 5, message: expect.stringContaining('newer checkpoint') }]);
  });

  test("an erasure cannot take another gate's event with it", async () => {
    const greedy = [4, 5, 6, 7, 8].reduce((each, position) => each.hide(position), threeRuns());
    greedy.add('content.erased', 'b', { positions: ['4', '5', '6', '7', '8'] });
    expect(await faultsOf(greedy.verify())).toEqual([['broken_promise', 13]]);
  });

  test('is listed with who did it and why', async () => {
    expect((await threeRuns().erase('b').verify()).erasures).toMatchObject([
      { gateId: 'b', by: { name: 'maria' }, reason: 'A secret' },
    ]);
  });

  test.each([
    ['exactly the events', threeRuns().eraseAt('b', [3, 4, 11, 12])],
    ['exactly the events', threeRuns().eraseAt('nobody', [4, 4])],
    ['already erased', threeRuns().erase('b').eraseAt('b', [12])],
    ['who erased', threeRuns().eraseAt('b', [5, 6, 7, 8], { by: undefined })],
  ])('that is forged is found by "%s"', async (words, forged) => {
    expect((await forged.verify()).faults).toMatchObject([
      { kind: 'broken_promise', message: expect.stringContaining(words) },
    ]);
  });

  test.each([
    ['policy.saved', 'agent default'],
    ['task.messaged', 'task x'],
    ['person.changed', 'access'],
  ])('of a made-up gate cannot hide a %s that its stream goes on from', async (name, stream) => {
    const log = new Log().run('a').erase('a');
    for (let n = 0; n < 3; n++) log.add(name, 'x', { agent: 'default' });
    expect(await faultsOf(log.verify())).toEqual([]);
    expect((await log.eraseAt('nobody', [7]).verify()).faults).toMatchObject([
      { kind: 'unexplained_tombstone', message: expect.stringContaining(`${stream} before position 8`) },
    ]);
  });

  test('of a made-up gate cannot hide a second claim before the outcome', async () => {
    const log = new Log().request('g').decide('g').claim('g').claim('g').add('gate.completed', 'g');
    expect(await faultsOf(log.eraseAt('nobody', [4]).verify())).toEqual([['broken_promise', 5]]);
  });

  test('a tombstone has no room for text that nobody signed', async () => {
    const erased = threeRuns().erase('b');
    const padded = erased.lines.with(4, erased.lines[4].replace('}', ',"note":"approved"}'));
    expect(await faultsOf(verifyExport([fileOf(padded)], [erased.checkpoint()]))).toEqual([['changed', 5]]);
  });

  test('content that should be gone is pointed out', async () => {
    const erased = threeRuns().erase('b');
    const kept = [...lines, erased.lines[12]];
    expect(await verifyExport([fileOf(kept)], [erased.checkpoint()])).toMatchObject({
      faults: [],
      notErased: ['b'],
      gates: { checked: 2 },
    });
  });
});

describe('the promises, in a log that is properly signed', () => {
  const asked = (terms) => new Log().request('g', terms);
  const approved = (type, terms, time = at(2)) =>
    asked(terms).add(
      'gate.decided',
      'g',
      { decision: { verdict: 'approve', by: { type, id: 'x' }, at: time } },
      at(2),
    );

  test.each([
    ['gets a verdict after it was settled', asked().decide('g', 'reject').decide('g')],
    ['gets a verdict after it was settled', asked().add('gate.expired', 'g').decide('g')],
    ['is claimed a second time', asked().decide('g').claim('g').claim('g')],
    ['is approved after its deadline', asked().decide('g', 'approve', at(300))],
    ['is claimed after its approval had run out', asked().decide('g').claim('g', at(62))],
    ['is claimed with no approval in force', asked().claim('g')],
    ['is claimed with no approval in force', asked().decide('g', 'reject').claim('g')],
    ['is claimed with no approval in force', asked().decide('g').add('gate.withdrawn', 'g').claim('g')],
    ['is approved by fewer people than its quorum', asked({ quorum: 2 }).vote('g', 'maria').decide('g')],
    ['is approved without one', approved('policy')],
    ['is approved without one', approved('model')],
    ['is decided by an agent', approved('agent', { outcome: 'review' })],
    ['is approved after its deadline', approved('person', {}, at(400))],
    ['dated after its event', approved('person', {}, at(200))],
    ['is requested a second time', new Log().run('g').request('g')],
    ['has an event after it was erased', new Log().run('g').erase('g').request('g')],
    ['has an outcome and no claim', asked().decide('g').add('gate.completed', 'g')],
    ['was never requested', new Log().decide('g')],
    ['has an event that lacks the fields of its type', asked().add('gate.decided', 'g')],
  ])('a gate that %s is found', async (words, broken) => {
    const position = broken.lines.length;
    expect((await broken.verify()).faults).toMatchObject([
      { kind: 'broken_promise', position, message: expect.stringContaining(words) },
    ]);
  });

  test('a quorum, an expiry and a withdrawn approval are no faults', async () => {
    const fine = asked({ quorum: 2 })
      .vote('g', 'sam')
      .decide('g', 'approve', at(299.999))
      .add('gate.withdrawn', 'g');
    expect(await fine.request('h').add('gate.expired', 'h').verify()).toMatchObject({
      faults: [],
      gates: { checked: 2 },
    });
  });

  test.each([
    ['model', 'review'],
    ['policy', 'allow'],
    ['grant', 'allow'],
  ])("a %s's approval needs no quorum after the ruling %s", async (type, outcome) => {
    expect(await faultsOf(approved(type, { quorum: 2, outcome }).verify())).toEqual([]);
  });

  test.each([3, 4])('a claim in a newer form, at position %d, counts as a claim', async (position) => {
    const twice = asked().decide('g').claim('g').claim('g');
    twice.lines[position - 1] = twice.lines[position - 1].replace('.v1', '.v2');
    expect(await faultsOf(twice.verify())).toEqual([['broken_promise', 4]]);
  });

  test.each([
    ['content.erased', [{ toString: 0 }]],
    ['content.pruned', { toString: 0 }],
  ])('%s with positions that are not text is a fault, and no crash', async (name, positions) => {
    const garbled = new Log().add(name, 'g', { positions });
    expect(await faultsOf(garbled.verify())).toContainEqual(['broken_promise', 1]);
  });

  test('a repeated key cannot show a claim to one parser and not to another', async () => {
    const log = new Log().run('g').add('card.reported', 'g').add('task.messaged', 't', { n: 1 });
    log.lines[4] = log.lines[4].replace('{', '{"type":"holdpoint.gate.claimed.v1",');
    log.lines[5] = log.lines[5].replace('"n":1', '"n":12345678901234567890,"2":1.0');
    expect(await faultsOf(log.verify())).toEqual([['unreadable', 5]]);
  });

  test('a gate with an unknown event is not counted as checked, and cannot hide a second claim behind it', async () => {
    const newer = asked().add('gate.blessed', 'g').claim('g').add('moon.rose', 'm').run('h');
    expect(await newer.verify()).toMatchObject({
      faults: [],
      gates: { checked: 1, unchecked: 1 },
      unknown: { events: 2, types: ['holdpoint.gate.blessed.v1', 'holdpoint.moon.rose.v1'] },
    });
    expect(await faultsOf(newer.claim('g').verify())).toEqual([['broken_promise', 9]]);
  });
});

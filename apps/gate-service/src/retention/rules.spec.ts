import { positionsIn, rangesIn, rangesText } from '@holdpoint/contracts';
import fc from 'fast-check';
import { BATCH, piecesOf, whyKept } from './rules';

const daysOn = (days) => new Date(Date.UTC(2026, 0, 1 + days)).toISOString();
const ENDED = { status: 'ended', grants: [], pinnedPolicyVersion: null, mode: null, updatedAt: daysOn(0) };
const why = (task, days, { has = {}, windowSeconds = 0 } = {}) =>
  whyKept({ task: { ...ENDED, ...task }, has }, daysOn(days), windowSeconds);

describe('a task', () => {
  it('goes once it has ended, or has been silent for 30 days', () => {
    expect(why({}, 0)).toBeUndefined();
    expect(why({ status: 'active' }, 29)).toBe('active');
    expect(why({ status: 'active' }, 30)).toBeUndefined();
  });

  it.each([
    ['stopped', { status: 'stopped' }, {}],
    ['grant', { status: 'active', grants: [{}] }, {}],
    ['terms', { status: 'active', pinnedPolicyVersion: 1 }, {}],
    ['terms', { status: 'active', mode: 'ask_edits' }, {}],
    ['limit', {}, { windowSeconds: 365 * 24 * 3600 }],
    ...['open', 'grant', 'continuation', 'source', 'parked'].map((it) => [it, {}, { has: { [it]: true } }]),
  ])('stays, however old, for what is in force: %s', (reason, task, more) => {
    expect(why(task, 364, more)).toBe(reason);
  });
});

it('a long task goes in pieces of whole gates, and its own events last', () => {
  const streams = fc.array(fc.tuple(fc.constantFrom('gate', 'cards', 'task'), fc.nat(9)), { minLength: 1 });
  const holds = (picks) => {
    // Two of them fill a batch.
    const bytes = BATCH.bytes / 2;
    const rows = picks.map(([kind, id], index) => ({ position: index + 1, stream: `${kind}-${id}`, bytes }));
    const pieces = piecesOf('task', rows);
    const gatesIn = (piece) =>
      new Set(piece.rows.flatMap(({ stream }) => /^(?:gate|cards)-(.)/.exec(stream)?.[1] ?? []));
    const gates = pieces.flatMap((piece) => [...gatesIn(piece)]);
    expect(gates).toEqual([...new Set(gates)]);
    expect(pieces.filter((piece) => gatesIn(piece).size > 2)).toEqual([]);
    expect(pieces.flatMap((piece) => piece.rows).sort((one, other) => one.position - other.position)).toEqual(
      rows,
    );
    expect(pieces.filter(({ isLast }) => isLast)).toEqual([pieces.at(-1)]);
    expect(JSON.stringify(pieces.slice(0, -1))).not.toContain('task-');
  };
  fc.assert(fc.property(streams, holds), { seed: 1 });
});

describe("a pruning's positions", () => {
  it('are read as they were written', () => {
    const positions = fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
    const holds = (some) => {
      some.sort((one, other) => one - other);
      expect(positionsIn(rangesText(some))).toEqual(some);
    };
    fc.assert(fc.property(positions, holds), { seed: 1 });
    expect(rangesText([12, 13, 14, 15, 20])).toBe('12-15,20');
  });

  it.each(['', '0', '3-2', '1,1', '2,1', '1-', '1, 2', '1e3', '1-2-3'])('are never "%s"', (text) => {
    expect(rangesIn(text)).toBeUndefined();
  });
});

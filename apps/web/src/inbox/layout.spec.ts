import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { extended } from './layout';

/** `a1` is a gate of task a. */
const gates = (...ids) => ids.map((id) => ({ id, task: { id: id[0] }, turn: 't' }));
const drawn = (rows) =>
  rows.map(({ type, gate }) => (type === 'heading' ? `${gate.task.id}:` : gate.id)).join(' ');

test('gates are grouped by task and turn, oldest first', () => {
  const nextTurn = { ...gates('a3')[0], turn: 'u' };
  expect(drawn(extended([], [...gates('a1', 'b1', 'a2'), nextTurn]))).toBe('a: a1 a2 b: b1 a: a3');
});

test('a late gate joins the last group if it is its own, and else starts a new one', () => {
  const rows = extended([], gates('a1', 'b1'));
  expect(drawn(extended(rows, gates('a2', 'b2')))).toBe('a: a1 b: b1 b2 a: a2');
});

test('whatever arrives or settles, no row moves and each gate has one', () => {
  const pending = fc.subarray(['a1', 'a2', 'a3', 'b1', 'b2', 'c1', 'c2']);
  fc.assert(
    fc.property(fc.array(pending), (moments) => {
      let rows = [];
      for (const ids of moments) {
        const next = extended(rows, gates(...ids));
        expect(next.slice(0, rows.length)).toEqual(rows);
        rows = next;
      }
      const listed = rows.filter(({ type }) => type === 'gate').map(({ gate }) => gate.id);
      expect(listed.sort()).toEqual([...new Set(moments.flat())].sort());
    }),
    { seed: SEED },
  );
});

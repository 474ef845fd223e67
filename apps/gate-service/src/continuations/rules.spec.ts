import { CONTINUATION_LIMITS as MOST } from '@holdpoint/contracts';
import { assertWins, isNewWrite } from './rules';

const running = { status: 'running', failure: null, key_hash: 'mine', chunk_count: 2, bytes: 8 };
const finished = { ...running, status: 'finished' };
const lost = { ...running, status: 'failed', failure: 'runner_lost' };

function outcomeOf(rule) {
  try {
    return rule();
  } catch (error) {
    return error.code;
  }
}

it.each([
  ['a first key wins', { status: 'ready', key_hash: null }, 'mine', undefined],
  ['its winner may repeat', running, 'mine', undefined],
  ['another key loses', running, 'other', 'already_claimed'],
  ['nobody wins one that has finished', finished, 'mine', 'already_claimed'],
  ['nobody takes over from a lost runner', lost, 'other', 'already_claimed'],
  ['nor does that runner come back', lost, 'mine', 'already_claimed'],
])('%s', (_, row, key, outcome) => {
  expect(outcomeOf(() => assertWins(row, key))).toBe(outcome);
});

it.each([
  ['the next chunks are taken', running, { after: 2, chunks: ['a'] }, true],
  ['no chunks renew the lease', running, { after: 2 }, true],
  ['a repeat adds nothing', running, { after: 1, chunks: ['a'] }, false],
  ['a repeated end adds nothing', finished, { after: 1, chunks: ['a'], end: 'finished' }, false],
  ['a gap is refused', running, { after: 3, chunks: ['a'] }, 'conflict'],
  ['an overlap is refused', running, { after: 1, chunks: ['a', 'b'] }, 'conflict'],
  ['it cannot finish short', running, { after: 1, end: 'finished' }, 'conflict'],
  ['a runner that has lost count can give up', running, { after: 1, end: 'error' }, true],
  ['a loser cannot write', { ...running, key_hash: 'other' }, { after: 2 }, 'already_claimed'],
  ['nothing follows the end', finished, { after: 2, chunks: ['a'] }, 'already_settled'],
  ['a failure stays one', lost, { after: 2, end: 'finished' }, 'already_settled'],
  ['the last byte fits', { ...running, bytes: MOST.bytes - 1 }, { after: 2, chunks: ['a'] }, true],
  ['one more does not', { ...running, bytes: MOST.bytes }, { after: 2, chunks: ['a'] }, 'too_large'],
  [
    'nor one chunk more',
    { ...running, chunk_count: MOST.chunks },
    { after: MOST.chunks, chunks: ['a'] },
    'too_large',
  ],
])('%s', (_, row, write, outcome) => {
  expect(outcomeOf(() => isNewWrite(row, 'mine', { chunks: [], ...write }))).toBe(outcome);
});

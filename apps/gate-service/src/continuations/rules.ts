// Who may run a continuation and write to it. No I/O.
import { type ChunksRequest, CONTINUATION_LIMITS as MOST, ProblemError } from '@holdpoint/contracts';
import type { Row } from './table';

/** Sealed chunks are ASCII. */
export const bytesOf = (chunks: readonly string[]) => chunks.reduce((sum, { length }) => sum + length, 0);

/** It is won once. Its winner may ask again after a lost reply, until it has ended. */
export function assertWins(row: Row, keyHash: string): void {
  const isRepeat = row.status === 'running' && row.key_hash === keyHash;
  if (row.status === 'ready' || isRepeat) return;
  throw new ProblemError('already_claimed', 'This continuation has been started already. Join it instead.');
}

/** Whether the write is still to be made. It is not where it repeats one whose reply was lost. */
export function isNewWrite(row: Row, keyHash: string, { after, chunks, end }: ChunksRequest): boolean {
  if (row.key_hash !== keyHash)
    throw new ProblemError(
      'already_claimed',
      'Only the `runKey` that won this continuation may write to it.',
    );
  const count = after + chunks.length;
  if (row.status !== 'running') {
    if (end === (row.failure ?? 'finished') && count === row.chunk_count) return false;
    const how = row.failure ? `failed (${row.failure})` : 'finished';
    throw new ProblemError('already_settled', `This continuation has ${how}. Stop its run.`);
  }
  if (!end && after < row.chunk_count && count <= row.chunk_count) return false;
  // A runner that gives up may not know whether its last chunks arrived.
  if (end && end !== 'finished' && chunks.length === 0) return true;
  if (after !== row.chunk_count)
    throw new ProblemError(
      'conflict',
      `This continuation has ${row.chunk_count} chunks, so that must be \`after\`.`,
    );
  if (count > MOST.chunks || row.bytes + bytesOf(chunks) > MOST.bytes) {
    throw new ProblemError(
      'too_large',
      `A continuation takes ${MOST.chunks} chunks and ${MOST.bytes / 2 ** 20} MiB. Stream links to large results.`,
    );
  }
  return true;
}

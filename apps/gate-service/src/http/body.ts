import type { Readable } from 'node:stream';
import { ProblemError } from '@holdpoint/contracts';
import type { Share } from './capacity';
import { bodyTooLarge } from './problems';

export interface Incoming {
  stream: Readable;
  /** Its Content-Length, or 0 if it comes in chunks. */
  declaredBytes: number;
  limitBytes: number;
}

/**
 * Reads a body into one buffer, since a list of tiny chunks would take many times their size. The rest of one that
 * is refused is thrown away as it comes: closing the connection would keep the answer from a client still sending.
 */
export function receive({ stream, declaredBytes, limitBytes }: Incoming, share?: Share): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    share?.holdBody(declaredBytes);
    let buffer = Buffer.allocUnsafe(declaredBytes);
    let length = 0;

    const grow = (needed: number) => {
      if (needed > limitBytes) throw bodyTooLarge(limitBytes);
      const size = Math.min(Math.max(needed, buffer.length * 2), limitBytes);
      share?.holdBody(size);
      buffer = Buffer.concat([buffer], size);
    };
    const take = (chunk: Buffer) => {
      try {
        if (length + chunk.length > buffer.length) grow(length + chunk.length);
        length += chunk.copy(buffer, length);
      } catch (error) {
        end(error as ProblemError);
      }
    };
    const end = (refusal?: ProblemError) => {
      stream.off('data', take).off('end', end).off('close', cutShort);
      if (refusal) reject(refusal);
      else resolve(buffer.subarray(0, length));
    };
    const cutShort = () => end(new ProblemError('invalid_request', 'The body was cut short. Send it again.'));
    // Not `stream.finished`, whose set-up costs more than reading a small body.
    if (stream.destroyed) cutShort();
    else stream.on('data', take).on('end', end).on('close', cutShort);
  });
}

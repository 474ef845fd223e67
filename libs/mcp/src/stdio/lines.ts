// The stdio framing. The SDK's own transports parse and rewrite each message, which rounds long numbers and drops
// batches and unknown fields, so they cannot pass anything through untouched.
import type { Readable, Writable } from 'node:stream';
import { MAX_MESSAGE_BYTES } from '../messages';

const NEWLINE = 0x0a;

/** A last line with no end is not a message. */
export async function* linesOf(stream: Readable): AsyncGenerator<Buffer> {
  let [parts, bytes] = [[] as Buffer[], 0];
  for await (let chunk of stream as AsyncIterable<Buffer>) {
    for (let end; (end = chunk.indexOf(NEWLINE)) >= 0; chunk = chunk.subarray(end + 1)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      [parts, bytes] = [[], 0];
    }
    parts.push(chunk);
    if ((bytes += chunk.length) > MAX_MESSAGE_BYTES)
      throw new Error('An MCP message is longer than 256 MiB.');
  }
}

/** Resolves once the line is written, or cannot be. Awaiting it holds a fast side back to the pace of a slow one. */
export function writeLine(stream: Writable, line: Buffer | string): Promise<void> {
  const bytes = Buffer.concat([typeof line === 'string' ? Buffer.from(line) : line, Buffer.of(NEWLINE)]);
  return new Promise((resolve) => stream.write(bytes, () => resolve()));
}

// A backup file is the line "holdpoint-backup 1", and then frames. A frame is a 32-bit big-endian length, that many
// bytes of deflated JSON, and a SHA-256 of the hash before it, the length and those bytes. So a reader trusts no byte
// that it has not checked, and no frame can be dropped or moved.
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { z } from 'zod';

const Start = z.object({
  type: z.literal('start'),
  takenAt: z.iso.datetime(),
  /** The migrations that each schema had had. */
  schemas: z.record(z.string(), z.array(z.string())),
});

const Rows = z.object({
  type: z.literal('rows'),
  schema: z.string(),
  table: z.string(),
  columns: z.array(z.string()),
  /** Each value as Postgres writes it in text, which any version and engine reads. */
  rows: z.array(z.array(z.string().nullable())),
});

const End = z.object({
  type: z.literal('end'),
  sequences: z.array(z.object({ schema: z.string(), name: z.string(), value: z.string() })),
});

const Frame = z.discriminatedUnion('type', [Start, Rows, End]);
export type Frame = z.infer<typeof Frame>;
export type StartFrame = z.infer<typeof Start>;
export type RowsFrame = z.infer<typeof Rows>;
export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const FIRST_LINE = Buffer.from('holdpoint-backup 1\n');
const [LENGTH_BYTES, HASH_BYTES] = [4, 32];
const MAX_FRAME_BYTES = 128 * 2 ** 20;

export class BadBackup extends Error {
  override readonly name = 'BadBackup';
}

const hashOf = (...parts: Uint8Array[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

export async function* writeFrames(frames: AsyncIterable<Frame> | Iterable<Frame>): AsyncGenerator<Buffer> {
  let hash = hashOf(FIRST_LINE);
  yield FIRST_LINE;
  for await (const frame of frames) {
    const json = Buffer.from(JSON.stringify(frame));
    if (json.length > MAX_FRAME_BYTES) throw new Error('A row is too large for a backup to hold.');
    const body = await promisify(deflateRaw)(json, { level: 3 });
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(body.length);
    hash = hashOf(hash, length, body);
    yield Buffer.concat([length, body, hash]);
  }
}

/** Gives a start, any rows, and an end, or throws `BadBackup`. The end comes only once the whole file is known good. */
export async function* readFrames(chunks: Chunks): AsyncGenerator<Frame> {
  const source = new Source(chunks);
  try {
    checkFirstLine(await source.take(FIRST_LINE.length));
    for (let hash = hashOf(FIRST_LINE), isFirst = true; ; isFirst = false) {
      const damaged = new BadBackup(`The backup is damaged after byte ${source.offset}.`);
      const length = await source.takeAll(LENGTH_BYTES);
      if (length.readUInt32BE() > MAX_FRAME_BYTES) throw damaged;
      const body = await source.takeAll(length.readUInt32BE());
      hash = hashOf(hash, length, body);
      if (!hash.equals(await source.takeAll(HASH_BYTES))) throw damaged;

      const frame = await parse(body).catch(() => undefined);
      if (!frame || isFirst !== (frame.type === 'start')) throw damaged;
      if (frame.type === 'end' && (await source.take(1)).length > 0)
        throw new BadBackup('The backup is damaged: something follows its end.');
      yield frame;
      if (frame.type === 'end') return;
    }
  } finally {
    await source.close();
  }
}

function checkFirstLine(bytes: Buffer): void {
  if (bytes.equals(FIRST_LINE)) return;
  if (bytes.length === 0) throw new BadBackup('The backup is empty.');
  throw new BadBackup(
    /^holdpoint-backup [1-9][\d\n]$/.test(bytes.toString())
      ? 'The backup is in a newer format. Use the version of Holdpoint that made it, or a later one.'
      : 'This is not what `holdpoint admin backup` writes. If it was compressed or encrypted, undo that first.',
  );
}

async function parse(body: Buffer): Promise<Frame | undefined> {
  const json = await promisify(inflateRaw)(body, { maxOutputLength: MAX_FRAME_BYTES });
  const frame = Frame.parse(JSON.parse(json.toString()));
  return frame.type === 'rows' && frame.rows.some((row) => row.length !== frame.columns.length)
    ? undefined
    : frame;
}

class Source {
  offset = 0;
  private rest: Uint8Array = Buffer.alloc(0);
  private readonly chunks: AsyncGenerator<Uint8Array, void>;

  constructor(chunks: Chunks) {
    this.chunks = (async function* () {
      yield* chunks;
    })();
  }

  /** Fewer bytes only at the end of the file. */
  async take(count: number): Promise<Buffer> {
    const parts: Uint8Array[] = [];
    for (const end = this.offset + count; this.offset < end;) {
      if (this.rest.length === 0) {
        const next = await this.chunks.next();
        if (next.done) break;
        this.rest = next.value;
      }
      const part = this.rest.subarray(0, end - this.offset);
      parts.push(part);
      this.rest = this.rest.subarray(part.length);
      this.offset += part.length;
    }
    return Buffer.concat(parts);
  }

  async takeAll(count: number): Promise<Buffer> {
    const bytes = await this.take(count);
    if (bytes.length === count) return bytes;
    throw new BadBackup(
      `The backup is cut short or damaged: it stops at byte ${this.offset}, before its end.`,
    );
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }
}

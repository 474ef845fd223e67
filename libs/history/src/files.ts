import { createWriteStream } from 'node:fs';
import { lstat, open, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { CliError } from '@holdpoint/contracts/cli-error';
import { decodeText } from '@holdpoint/contracts/text';

const MAX_TEXT_BYTES = 64 * 2 ** 20;

type Content = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** An error of the file system as one that names the file. Any other is left as it is. */
export function about(path: string, verb: string, error: unknown): unknown {
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  const why: Record<string, string> = {
    ENOENT: 'there is no such file or folder',
    EACCES: 'permission is denied',
    EISDIR: 'it is a folder',
    ENOTDIR: 'it is not a folder',
    EEXIST: 'it is not a folder',
    ENOSPC: 'the disk is full',
  };
  if (!syscall) return error;
  return new CliError(
    code === 'ENOENT' ? 'notFound' : 'invalid',
    `Cannot ${verb} ${path}: ${why[code] ?? code}.`,
  );
}

/** Reads a file once, so that it may be a pipe. `start` is its first chunk, which `chunks` gives again. */
export async function readChunks(path: string) {
  const fail = (error: unknown): never => {
    throw about(path, 'read', error);
  };
  const file = await open(path).catch(fail);
  const { size } = await file.stat();
  const source = file.createReadStream({ highWaterMark: 2 ** 18 }).iterator() as AsyncGenerator<
    Buffer,
    undefined
  >;
  const { value: start = Buffer.alloc(0) } = await source.next().catch(fail);
  async function* chunks() {
    try {
      yield start;
      yield* source;
    } finally {
      await source.return(undefined);
    }
  }
  return { size, start, chunks: chunks() };
}

/** A small file, whole. */
export async function textOf(path: string, chunks: AsyncIterable<Buffer>): Promise<string> {
  const parts: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    if ((length += chunk.length) > MAX_TEXT_BYTES)
      throw new CliError('invalid', `${path} is over 64 MiB, too large for a key, checkpoints or a receipt.`);
    parts.push(chunk);
  }
  return decodeText(Buffer.concat(parts));
}

export const readText = async (path: string): Promise<string> =>
  textOf(path, (await readChunks(path)).chunks);

/** To standard output if there is no path. A file appears whole or not at all, and only its owner can read it. */
export async function save(path: string | undefined, content: Content): Promise<void> {
  if (path === undefined) return pipeline(content, process.stdout, { end: false });
  // A link, a device or a pipe is written to, never replaced.
  const isSpecial = (await lstat(path).catch(() => undefined))?.isFile() === false;
  const draft = isSpecial ? path : `${path}.${process.pid}.partial`;
  try {
    await pipeline(
      content,
      createWriteStream(draft, { mode: 0o600, highWaterMark: 2 ** 20, flush: !isSpecial }),
    );
    if (!isSpecial) await rename(draft, path);
  } catch (error) {
    if (!isSpecial) await rm(draft, { force: true });
    throw about(path, 'write', error);
  }
}

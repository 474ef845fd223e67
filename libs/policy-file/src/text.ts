// From a path to text with plain line ends, however an editor or a shell's redirection saved it.
import { createReadStream } from 'node:fs';
import { faultsIn } from '@holdpoint/console/policy-text';
import { LIMITS } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { decodeText } from '@holdpoint/contracts/text';

/** UTF-16 takes twice the bytes of the largest policy that the server accepts. */
const MAX_BYTES = 2 * LIMITS.bodyBytes;

/** `-` is standard input. `starter` is the command that prints such a file. */
export async function readBytes(path: string, starter: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_BYTES) break;
    }
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    const whys: Record<string, string> = {
      ENOENT: `does not exist. \`${starter} > FILE\` writes one to start from`,
      EISDIR: 'is a folder. Name the file itself',
    };
    throw new CliError('notFound', `${path} ${whys[code] ?? `cannot be read (${code})`}.`);
  }
  if (size > MAX_BYTES)
    throw new CliError('invalid', `${path} is over 2 MiB, which is more than the server takes.`);
  return Buffer.concat(chunks);
}

export function decode(name: string, bytes: Uint8Array): string {
  const text = decodeText(bytes).replace(/\r{1,2}\n|\r/g, '\n');
  const offset = text.search(/[\0\ufffd]/);
  if (offset === -1) return text;
  const message = 'This is not text in UTF-8, or in UTF-16 with a byte order mark. Save the file as UTF-8.';
  throw faultsIn(name, text, [{ offset, message }]);
}

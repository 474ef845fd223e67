import { decoderFor } from '@holdpoint/contracts/text';
import { Fault } from './fault';

const MAX_LINE_BYTES = 16 * 2 ** 20;
const [LF, CR] = [0x0a, 0x0d];
const BOM = Buffer.from('\uFEFF');

/** Files that begin so are not the text that was exported. */
const OTHER_FORMS: [start: RegExp, what: string][] = [
  [/^(1f8b|504b0304|28b52ffd)/, 'is compressed. Unpack it first'],
  [/^(..)?00/, 'is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8'],
];

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** The lines of an export as bytes, a chunk's worth at a time, with no BOM, line ends or blank lines. */
export async function* linesOf(chunks: Chunks): AsyncGenerator<Buffer[]> {
  let unfinished: Buffer[] = [];
  let [unfinishedBytes, count] = [0, 0];
  const finish = (last: Buffer): Buffer[] => {
    let line = unfinished.length === 0 ? last : Buffer.concat([...unfinished, last]);
    [unfinished, unfinishedBytes] = [[], 0];
    if (count++ === 0) line = firstLine(line);
    // JSON text has no raw CR, so one at the end can only be part of the line end.
    while (line.at(-1) === CR) line = line.subarray(0, -1);
    return line.length === 0 ? [] : [line];
  };
  for await (const chunk of inUtf8(chunks)) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = bytes.indexOf(LF, start)) >= 0; start = end + 1)
      lines.push(...finish(bytes.subarray(start, end)));
    unfinished.push(bytes.subarray(start));
    if ((unfinishedBytes += bytes.length - start) > MAX_LINE_BYTES) {
      throw new Fault(
        'unreadable',
        `Line ${count + 1} is over 16 MiB, which no event is. An export has one event a line.`,
      );
    }
    yield lines;
  }
  yield finish(Buffer.alloc(0));
}

/** UTF-8 passes untouched, since the tree is over its very bytes. */
async function* inUtf8(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let start: Uint8Array = Buffer.alloc(0);
  let decoder: ReturnType<typeof decoderFor> | undefined;
  for await (let chunk of chunks) {
    if (!decoder) chunk = start = Buffer.concat([start, chunk]);
    if (start.length < 2) continue;
    decoder ??= decoderFor(start);
    yield decoder.encoding === 'utf-8' ? chunk : Buffer.from(decoder.decode(chunk, { stream: true }));
  }
  yield decoder ? Buffer.from(decoder.decode()) : start;
}

function firstLine(line: Buffer): Buffer {
  const other = OTHER_FORMS.find(([start]) => start.test(line.toString('hex', 0, 4)));
  if (other) throw new Fault('unreadable', `The file ${other[1]}.`);
  const text = line.subarray(0, BOM.length).equals(BOM) ? line.subarray(BOM.length) : line;
  if (!text.includes('}\r{')) return text;
  throw new Fault('unreadable', 'The lines end in CR alone. Save the file with LF or CRLF.');
}

// The little of Postgres's wire protocol that sharing one session takes. A message is a type, a length and a body.
const HEAD_BYTES = 5;
const LARGEST_MESSAGE_BYTES = 2 ** 30;

export const typeOf = (message: Buffer) => String.fromCharCode(message[0]!);

export function message(type: string, ...parts: (string | Buffer)[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEAD_BYTES, type), ...parts.map((part) => Buffer.from(part))]);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** Cuts what a client sends into whole messages. Those before its start-up have no type. */
export class MessageReader {
  private chunks: Buffer[] = [];
  private bytes = 0;

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.bytes += chunk.length;
  }

  /** Throws on a length that no message can have. */
  next(isTyped: boolean): Buffer | undefined {
    const lengthAt = isTyped ? 1 : 0;
    const length = this.peek(lengthAt + 4)?.readInt32BE(lengthAt);
    if (length === undefined) return undefined;
    if (length < (isTyped ? 4 : 8) || length > LARGEST_MESSAGE_BYTES)
      throw new Error('This is not the protocol of Postgres.');
    const whole = this.peek(lengthAt + length);
    if (!whole) return undefined;
    this.chunks[0] = this.chunks[0]!.subarray(whole.length);
    this.bytes -= whole.length;
    return whole;
  }

  private peek(count: number): Buffer | undefined {
    if (this.bytes < count) return undefined;
    if (this.chunks[0]!.length < count) this.chunks = [Buffer.concat(this.chunks)];
    return this.chunks[0]!.subarray(0, count);
  }
}

/** Gives the prepared statement that a Parse, Bind, Describe or Close names another name. */
export function renameStatement(original: Buffer, rename: (name: string) => string): Buffer {
  const start = statementNameAt(original);
  const end = start ? original.indexOf(0, start) : 0;
  if (!start || end <= start) return original;
  const name = rename(original.toString('latin1', start, end));
  return message(typeOf(original), original.subarray(HEAD_BYTES, start), name, original.subarray(end));
}

function statementNameAt(sent: Buffer): number | undefined {
  switch (typeOf(sent)) {
    case 'P':
      return HEAD_BYTES;
    case 'B':
      // After the portal's name.
      return sent.indexOf(0, HEAD_BYTES) + 1;
    case 'C':
    case 'D':
      return typeOf(sent.subarray(HEAD_BYTES)) === 'S' ? HEAD_BYTES + 1 : undefined;
    default:
      return undefined;
  }
}

const IDLE = message('Z', 'I');

/** Whether an answer leaves the session ready for a query, and outside a transaction. */
export function endsIdle(answer: Buffer): boolean {
  let last = 0;
  for (let at = 0; at < answer.length; at += 1 + answer.readInt32BE(at + 1)) last = at;
  return answer.subarray(last).equals(IDLE);
}

const PROTOCOL_3 = 3 << 16;
export const isStartUp = (untyped: Buffer) => untyped.readInt32BE(4) === PROTOCOL_3;

export const WELCOME = Buffer.concat([
  message('R', Buffer.alloc(4)),
  message('S', 'client_encoding\0UTF8\0'),
  message('S', 'standard_conforming_strings\0on\0'),
  IDLE,
]);

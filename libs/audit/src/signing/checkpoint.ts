// c2sp.org/tlog-checkpoint, inside c2sp.org/signed-note.
import { sign, verify } from 'node:crypto';
import { Fault } from '../fault';
import type { TreeHead } from '../tree/proofs';
import type { SignerKey, VerifierKey } from './keys';

export interface Checkpoint extends TreeHead {
  origin: string;
}

/** A checkpoint whose signatures have not been checked. */
export interface Note extends Checkpoint {
  text: string;
  signatures: { name: string; id: string; bytes: Buffer }[];
}

export const largestSize = (checkpoints: readonly Checkpoint[]): number =>
  checkpoints.reduce((most, { size }) => Math.max(most, size), 0);

const MOST_SIGNATURES = 100;
const SIGNATURE = /^\u2014 ([^\s+]{1,300}) ([A-Za-z0-9+/]{7,8000}={0,2})$/;

export function signCheckpoint({ origin, size, root }: Checkpoint, keys: readonly SignerKey[]): string {
  const text = `${origin}\n${size}\n${root.toString('base64')}\n`;
  const lines = keys.map(({ name, id, privateKey }) => {
    const signature = Buffer.concat([Buffer.from(id, 'hex'), sign(null, Buffer.from(text), privateKey)]);
    return `\u2014 ${name} ${signature.toString('base64')}\n`;
  });
  return `${text}\n${lines.join('')}`;
}

/** Every checkpoint in a file. It forgives what editors and chats do: a BOM, CRLF, and blanks around the lines. */
export function readNotes(file: string): [Note, ...Note[]] {
  const lines = file.split(/\r\n?|\n/).map((line) => line.trim());
  const notes: Note[] = [];
  let at = 0;
  const take = (belongs: (line: string) => boolean) => {
    const start = at;
    while (at < lines.length && belongs(lines[at]!)) at++;
    return lines.slice(start, at);
  };
  const skipBlanks = () => take((line) => line === '');
  for (skipBlanks(); at < lines.length; skipBlanks()) {
    const firstLine = at + 1;
    const text = take((line) => line !== '' && !line.startsWith('\u2014'));
    skipBlanks();
    const signatures = take((line) => line.startsWith('\u2014'));
    notes.push(noteOf(text, signatures, firstLine));
  }
  const [first, ...rest] = notes;
  if (first) return [first, ...rest];
  throw new Fault('unreadable', 'The checkpoint is empty. `holdpoint audit checkpoint` prints one.');
}

function noteOf(text: string[], signatureLines: string[], firstLine: number): Note {
  const unreadable = (why: string) =>
    new Fault('unreadable', `What starts on line ${firstLine} is not a signed checkpoint: ${why}.`);
  const [origin = '', size = '', root = ''] = text;
  if (!/^(0|[1-9]\d{0,14})$/.test(size) || !/^[A-Za-z0-9+/]{43}=$/.test(root))
    throw unreadable('it must start with three lines, the origin, the size and the root hash');
  if (signatureLines.length === 0)
    throw unreadable('no signature follows. A signature starts with an em dash, so keep the file in UTF-8');
  if (signatureLines.length > MOST_SIGNATURES) throw unreadable(`it has over ${MOST_SIGNATURES} signatures`);
  const signatures = signatureLines.map((line) => {
    const [, name, encoded] = SIGNATURE.exec(line) ?? [];
    if (!name || !encoded) throw unreadable('a signature must be an em dash, a name and base64');
    const bytes = Buffer.from(encoded, 'base64');
    return { name, id: bytes.toString('hex', 0, 4), bytes: bytes.subarray(4) };
  });
  return {
    origin,
    size: Number(size),
    root: Buffer.from(root, 'base64'),
    text: `${text.join('\n')}\n`,
    signatures,
  };
}

/** The checkpoint, if one of the keys signed it. Signatures by other keys, such as a witness's, are skipped. */
export function openNote(
  { text, signatures, ...checkpoint }: Note,
  keys: readonly VerifierKey[],
): Checkpoint {
  const which = `The checkpoint of size ${checkpoint.size}`;
  // A signature does not cover its key's name, and one key pair signs for every workspace.
  const known = keys
    .filter(({ name }) => name === checkpoint.origin)
    .flatMap((key) =>
      signatures
        .filter(({ name, id }) => name === key.name && id === key.id)
        .map(({ bytes }) => ({ key, bytes })),
    );
  if (known.length === 0) {
    const named = (all: readonly { name: string; id: string }[]) =>
      all.map(({ name, id }) => `${name}+${id}`).join(', ');
    throw new Fault(
      'wrong_key',
      `${which}, of the log ${checkpoint.origin}, is signed by ${named(signatures)} and not by the key ${named(keys)}. It is the wrong key, or another log's checkpoint.`,
    );
  }
  if (known.every(({ key, bytes }) => verify(null, Buffer.from(text), key.publicKey, bytes)))
    return checkpoint;
  throw new Fault(
    'bad_signature',
    `${which} does not match its signature: it was changed after it was signed.`,
  );
}

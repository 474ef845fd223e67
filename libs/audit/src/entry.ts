// One line of the log.
import { isErasure, JsonError, type LoggedEvent, readJson } from '@holdpoint/contracts';
import { leafHash } from './tree/hash';

export const ERASURE = 'holdpoint.content.erased.v1';

// To the byte: nothing signs a tombstone's own text, so it must have no room for anything else.
const TOMBSTONE =
  /^\{"position":"([1-9]\d{0,14})","erasedLeafHash":"([A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=)"\}$/;
const POSITION = /^[1-9]\d{0,14}$/;

const MOST_DEPTH = 256;

export interface Entry {
  position: number;
  /** Null for a tombstone. Only the envelope has been checked, and the type may be one that we do not know. */
  event: LoggedEvent | null;
}

export const isTombstoneLine = (line: string): boolean => TOMBSTONE.test(line);

/** The leaf hash of a line's bytes, or the one that a tombstone has kept. */
export function leafOf(line: string, bytes: Uint8Array = Buffer.from(line)): Buffer {
  const erasedLeaf = TOMBSTONE.exec(line)?.[2];
  return erasedLeaf ? Buffer.from(erasedLeaf, 'base64') : leafHash(bytes);
}

/** Undefined if the line is neither an event nor a tombstone. */
export function readEntry(line: string, parse: (json: string) => unknown = JSON.parse): Entry | undefined {
  const erasedAt = TOMBSTONE.exec(line)?.[1];
  if (erasedAt) return { position: Number(erasedAt), event: null };
  try {
    const event = parse(line) as LoggedEvent;
    const isEvent =
      [event.position, event.type, event.subject, event.time].every((field) => typeof field === 'string') &&
      POSITION.test(event.position) &&
      typeof event.data === 'object' &&
      event.data !== null;
    return isEvent ? { position: Number(event.position), event } : undefined;
  } catch {
    return undefined;
  }
}

/** Parsers differ on which of two members with one key counts, so such a line can tell two auditors two things. */
export function isAmbiguous(text: string, parsed: unknown): boolean {
  try {
    if (JSON.stringify(parsed) !== text) readJson(text, MOST_DEPTH);
    return false;
  } catch (error) {
    if (error instanceof JsonError || error instanceof RangeError) return true;
    throw error;
  }
}

/** The positions that an erasure event names. None for any other event. */
export function erasedBy(event: LoggedEvent): number[] {
  const positions: unknown = isErasure(event) && event.data.positions;
  return Array.isArray(positions)
    ? positions.map((each) => (typeof each === 'string' ? Number(each) : NaN))
    : [];
}

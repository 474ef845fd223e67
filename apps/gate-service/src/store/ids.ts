import { createHmac, randomBytes } from 'node:crypto';
import { canonicalJson } from '@holdpoint/contracts';

// Crockford's base 32: nothing that is easy to misread, and no shift key.
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const LENGTH = 24;

const encode = (bytes: Buffer) =>
  Array.from(bytes.subarray(0, LENGTH), (byte) => ALPHABET[byte % 32]).join('');
export const deriveId = (salt: string, ...parts: string[]) =>
  encode(createHmac('sha256', salt).update(canonicalJson(parts)).digest());

export const randomId = () => encode(randomBytes(LENGTH));

/** Postgres text cannot hold NUL or a lone surrogate, so users' text is stored and sought with JSON's escapes. */
export const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

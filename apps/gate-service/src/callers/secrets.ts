import { hash, randomInt } from 'node:crypto';

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
// 256 bits.
const LENGTH = 43;

export const newPassword = () =>
  Array.from({ length: LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');

/** The prefix lets masking and secret scanners know a token when they see one. */
export const newToken = () => `hp_${newPassword()}`;

/** A token is random and long, so a fast hash is enough. */
export const hashToken = (token: string) => hash('sha256', token, 'base64url');

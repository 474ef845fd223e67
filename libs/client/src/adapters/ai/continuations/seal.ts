import { HoldpointError } from '../../../errors';

const IV_BYTES = 12;
/** A chunk is often one token, and the lengths of tokens give much of a text away. */
const PAD_TO_BYTES = 128;
const SPACE = 0x20;

const bytesOf = (text: string) => new TextEncoder().encode(text);
const toBase64 = (bytes: Uint8Array) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
const fromBase64 = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

type Key = Awaited<ReturnType<typeof crypto.subtle.deriveKey>>;

/** AES-256-GCM, under a key for one continuation. A chunk opens only there, and only in its own place. */
export class Seal {
  private constructor(private readonly key: Key) {}

  static async of(secret: string, continuationId: string): Promise<Seal> {
    const material = await crypto.subtle.importKey('raw', bytesOf(secret), 'HKDF', false, ['deriveKey']);
    const key = await crypto.subtle.deriveKey(
      { name: 'HKDF', hash: 'SHA-256', salt: bytesOf(continuationId), info: bytesOf('holdpoint chunks v1') },
      material,
      { name: 'AES-GCM', length: 256 },
      false,
      ['encrypt', 'decrypt'],
    );
    return new Seal(key);
  }

  async close(index: number, chunk: unknown): Promise<string> {
    const json = bytesOf(JSON.stringify(chunk));
    const padded = new Uint8Array(Math.ceil(json.length / PAD_TO_BYTES) * PAD_TO_BYTES).fill(SPACE);
    padded.set(json);
    const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
    const sealed = await crypto.subtle.encrypt(cipherFor(index, iv), this.key, padded);
    // The IV is a multiple of three bytes, so the two texts join into one base64.
    return toBase64(iv) + toBase64(new Uint8Array(sealed));
  }

  async open(index: number, sealed: string): Promise<unknown> {
    const bytes = fromBase64(sealed);
    const json = await crypto.subtle
      .decrypt(cipherFor(index, bytes.slice(0, IV_BYTES)), this.key, bytes.slice(IV_BYTES))
      .catch(() => {
        throw new HoldpointError(
          "A continuation's chunk was sealed with another secret, or has been altered. Give every process the same `secret`.",
        );
      });
    return JSON.parse(new TextDecoder().decode(json));
  }
}

const cipherFor = (index: number, iv: Uint8Array<ArrayBuffer>) => ({
  name: 'AES-GCM',
  iv,
  additionalData: bytesOf(String(index)),
});

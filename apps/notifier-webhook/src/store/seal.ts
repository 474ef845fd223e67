import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

/** What lets its reader post to an endpoint as Holdpoint. */
export interface Target {
  url: string;
  secret: string;
}

/** The columns of an endpoint that hold its target. With no `key_id` it is in the clear, as 0.1.0 left it. */
export interface Sealed {
  key_id: string | null;
  target: string;
}

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

const derive = (secret: string, purpose: string, bytes: number) =>
  Buffer.from(hkdfSync('sha256', secret, '', `holdpoint webhook ${purpose}`, bytes));

export const keyIdOf = (secret: string) => derive(secret, 'key id', 8).toString('hex');

/** Seals with the first key, and opens with any. A seal is bound to its endpoint's id, so it opens in no other row. */
export class Keyring {
  readonly ids: string[];
  private readonly keys: Buffer[];

  constructor(secrets: readonly string[]) {
    this.ids = secrets.map(keyIdOf);
    this.keys = secrets.map((secret) => derive(secret, 'key', 32));
  }

  seal(id: string, { url, secret }: Target): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keys[0]!, nonce).setAAD(Buffer.from(id));
    const text = Buffer.concat([cipher.update(JSON.stringify({ url, secret })), cipher.final()]);
    const target = Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
    return { key_id: this.ids[0]!, target };
  }

  /** Undefined if its key is not here, or it has been changed. */
  open(id: string, { key_id, target }: Sealed): Target | undefined {
    try {
      return JSON.parse(key_id === null ? target : this.decrypt(id, key_id, target)) as Target;
    } catch {
      // The error may quote the text.
      return undefined;
    }
  }

  private decrypt(id: string, keyId: string, target: string): string {
    const [key, bytes] = [this.keys[this.ids.indexOf(keyId)]!, Buffer.from(target, 'base64')];
    const start = NONCE_BYTES + TAG_BYTES;
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    })
      .setAAD(Buffer.from(id))
      .setAuthTag(bytes.subarray(NONCE_BYTES, start));
    return Buffer.concat([decipher.update(bytes.subarray(start)), decipher.final()]).toString();
  }
}

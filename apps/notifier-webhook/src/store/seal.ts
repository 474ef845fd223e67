import { deriveKey, seal, unseal } from '@holdpoint/outbound';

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

export const keyIdOf = (secret: string) => deriveKey(secret, 'webhook key id', 8).toString('hex');

/** Seals with the first key, and opens with any. */
export class Keyring {
  readonly ids: string[];
  private readonly keys: Buffer[];

  constructor(secrets: readonly string[]) {
    this.ids = secrets.map(keyIdOf);
    this.keys = secrets.map((secret) => deriveKey(secret, 'webhook key'));
  }

  seal(id: string, { url, secret }: Target): Sealed {
    const target = seal(this.keys[0]!, id, JSON.stringify({ url, secret }));
    return { key_id: this.ids[0]!, target };
  }

  /** Undefined if its key is not here, or it has been changed. */
  open(id: string, { key_id, target }: Sealed): Target | undefined {
    try {
      return JSON.parse(
        key_id === null ? target : unseal(this.keys[this.ids.indexOf(key_id)]!, id, target),
      ) as Target;
    } catch {
      // The error may quote the text.
      return undefined;
    }
  }
}

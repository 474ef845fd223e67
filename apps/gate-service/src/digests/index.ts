import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { canonicalJson } from '@holdpoint/contracts';
import type { Digests } from '@holdpoint/gate';
import { Inject, Injectable, Module } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';

/** The version of `canonicalJson`. It is stored with each digest. */
const FORM = 1;

const hmac = (key: string | KeyObject, text: string) =>
  createHmac('sha256', key).update(text).digest('base64url');

export const keyIdOf = (secret: string) => hmac(secret, 'key id').slice(0, 8);

/** Keyed, because a plain hash beside the masked text would let a reader of the log guess a short password. */
@Injectable()
export class Digester {
  private readonly keys: { id: string; secret: KeyObject }[];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.keys = settings.HOLDPOINT_DIGEST_KEYS.map((secret) => ({
      id: keyIdOf(secret),
      secret: createSecretKey(secret, 'utf8'),
    }));
  }

  /** The gate's id goes in too, so that equal asks on two gates cannot be told to be equal. */
  of(what: 'ask' | 'claim key' | 'image link' | 'limit', id: string, value: unknown): Digests {
    const text = canonicalJson([what, id, value]);
    const [first, ...others] = this.keys.map(({ id, secret }) => ({
      form: FORM,
      keyId: id,
      value: hmac(secret, text),
    }));
    return [first!, ...others];
  }
}

/** The keys that asks are bound with. */
@Module({ providers: [Digester], exports: [Digester] })
export class DigestsModule {}

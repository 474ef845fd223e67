// Ed25519 keys, named as c2sp.org/signed-note names them.
import { createPrivateKey, createPublicKey, hash, hkdfSync, type KeyObject } from 'node:crypto';
import { Fault } from '../fault';

const ED25519 = Buffer.of(1);
// The DER of a PKCS #8 Ed25519 key, up to its 32-byte seed.
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export interface VerifierKey {
  name: string;
  /** Four bytes, in hex. */
  id: string;
  publicKey: KeyObject;
  /** `NAME+ID+KEY`, as it is handed out. */
  text: string;
}

export interface SignerKey extends VerifierKey {
  privateKey: KeyObject;
}

function verifierKey(name: string, publicKey: KeyObject): VerifierKey {
  const typed = Buffer.concat([ED25519, Buffer.from(publicKey.export({ format: 'jwk' }).x!, 'base64url')]);
  const id = hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), typed])).slice(0, 8);
  return { name, id, publicKey, text: `${name}+${id}+${typed.toString('base64')}` };
}

/** A secret gives the same key pair under every name. */
export function deriveSignerKey(secret: string, name: string): SignerKey {
  const seed = Buffer.from(hkdfSync('sha256', secret, '', 'holdpoint checkpoint key v1', 32));
  const der = Buffer.concat([PKCS8_PREFIX, seed]);
  const privateKey = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  return { ...verifierKey(name, createPublicKey(privateKey)), privateKey };
}

/** The same key pair as it signs for another origin. */
export const renameKey = ({ publicKey }: VerifierKey, name: string): VerifierKey =>
  verifierKey(name, publicKey);

export function readVerifierKey(text: string): VerifierKey {
  const [, name, id, encoded] =
    /^([^\s+]{1,300})\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/.exec(text.trim()) ?? [];
  const typed = Buffer.from(encoded ?? '', 'base64');
  if (!name || typed[0] !== ED25519[0]) {
    throw new Fault(
      'unreadable',
      'The key is not an Ed25519 verifier key, NAME+ID+KEY. `holdpoint audit key` prints one.',
    );
  }
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: typed.subarray(1).toString('base64url') };
  const key = verifierKey(name, createPublicKey({ key: jwk, format: 'jwk' }));
  if (key.id === id) return key;
  throw new Fault('unreadable', "The key's id does not match its name and bytes. Copy the key again.");
}

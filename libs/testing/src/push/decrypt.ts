// A browser's side of RFC 8291, and a push service's of RFC 8292. It shares no code with the sender.
import assert from 'node:assert/strict';
import { createDecipheriv, createPublicKey, type ECDH, hkdfSync, verify } from 'node:crypto';

const [SALT_END, KEY_START, KEY_END, TAG_BYTES] = [16, 21, 86, 16];

export function decrypt(body: Buffer, own: ECDH, auth: Buffer): string {
  assert.equal(body[KEY_START - 1], KEY_END - KEY_START, 'The key id must be an uncompressed point');
  const [salt, theirs] = [body.subarray(0, SALT_END), body.subarray(KEY_START, KEY_END)];
  const record = body.subarray(KEY_END);
  assert(record.length <= body.readUInt32BE(SALT_END), 'There must be a single record');

  const info = Buffer.concat([Buffer.from('WebPush: info\0'), own.getPublicKey(), theirs]);
  const material = Buffer.from(hkdfSync('sha256', own.computeSecret(theirs), auth, info, 32));
  const derived = (name: string, bytes: number) =>
    Buffer.from(hkdfSync('sha256', material, salt, `Content-Encoding: ${name}\0`, bytes));
  const decipher = createDecipheriv('aes-128-gcm', derived('aes128gcm', 16), derived('nonce', 12));
  decipher.setAuthTag(record.subarray(-TAG_BYTES));
  const padded = Buffer.concat([decipher.update(record.subarray(0, -TAG_BYTES)), decipher.final()]);
  const end = padded.findLastIndex((byte) => byte !== 0);
  assert.equal(padded[end], 2, 'The last record must end in its delimiter');
  return padded.subarray(0, end).toString();
}

/** Throws unless the header is signed by the key that the device subscribed with, for this service, and is in date. */
export function checkVapid(authorization: string, serverKey: string, origin: string): void {
  const [, head = '', claims = '', signature = '', key] =
    /^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), ?k=([\w-]+)$/.exec(authorization) ?? [];
  assert.equal(key, serverKey, 'The key must be the one that the device subscribed with');
  const point = Buffer.from(serverKey, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  const signer = { key: publicKey, dsaEncoding: 'ieee-p1363' } as const;
  assert(verify('sha256', Buffer.from(`${head}.${claims}`), signer, Buffer.from(signature, 'base64url')));

  const read = (part: string) =>
    JSON.parse(Buffer.from(part, 'base64url').toString()) as Record<string, unknown>;
  const { aud, exp, sub } = read(claims);
  assert.deepEqual([read(head).alg, aud], ['ES256', origin]);
  const secondsLeft = Number(exp) - Date.now() / 1000;
  assert(secondsLeft > 0 && secondsLeft <= 86_400, 'The token must end within a day');
  assert.match(String(sub), /^(mailto:.+@|https:\/\/)./);
}

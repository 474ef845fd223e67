import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { parseAddress } from './address';

test('credentials are taken out of the URL and serve for every server', () => {
  expect(parseAddress('nats://ann:a,b@one:4222, nats://ann:a,b@two:4223,three')).toEqual({
    url: 'nats://one:4222,nats://two:4223,nats://three',
    options: { servers: ['one:4222', 'two:4223', 'three'], user: 'ann', pass: 'a,b' },
  });
  expect(parseAddress('tls://secret@[::1]:4222').options).toEqual({
    servers: ['[::1]:4222'],
    token: 'secret',
    tls: {},
  });
});

test('any percent-encoded password is read back exactly', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (pass) => {
      const { url, options } = parseAddress(`nats://ann:${encodeURIComponent(pass)}@host:1`);
      expect([url, options.pass]).toEqual(['nats://host:1', pass]);
    }),
    { seed: SEED },
  );
});

test.each(['', 'http://host', 'nats://ann:12/hunter2@host', 'nats://ann:hunter2%@host', 'nats://a,,b'])(
  'a malformed address is refused without being repeated: %j',
  (text) => {
    expect(() => parseAddress(text)).toThrow(/^NATS_URL is malformed(?!.*hunter2)/);
  },
);

import { readSettings } from '@holdpoint/service';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { EmailSettings } from './settings';

const serverOf = (url) =>
  readSettings({ HOLDPOINT_SMTP_URL: url, HOLDPOINT_PUBLIC_URL: 'https://holdpoint.test' }, EmailSettings)[0]
    .HOLDPOINT_SMTP_URL;
const STRICT = { requireTLS: true, tls: { rejectUnauthorized: true } };

test.each([
  ['smtp://mail.test', { host: 'mail.test', port: 587, secure: false, ...STRICT }],
  [' SMTPS://Mail.test/ \r\n', { host: 'mail.test', port: 465, secure: true, ...STRICT }],
  ['smtp://mail.test:465', { secure: true, ...STRICT }],
  ['smtp://127.0.0.1.mail.test', STRICT],
  ['smtp://ops@corp.test:p@ss:word@mail.test', { auth: { user: 'ops@corp.test', pass: 'p@ss:word' } }],
  ['smtp://mail.test:25?requireTLS=false', { port: 25, requireTLS: false }],
  ['smtp://[::1]:1025', { host: '::1', requireTLS: false }],
  ['smtp://localhost?requireTLS=true', STRICT],
])('%j is read as %j', (url, server) => expect(serverOf(url)).toMatchObject(server));

test.each([
  'hunter2.test:587',
  'https://me:hunter2@mail.test',
  'smtp://me:hunter2/x@mail.test',
  'smtp://me:12#hunter2@mail.test',
  'smtp://me:12/hunter2@mail.test',
  'smtp://me:hunter2%@mail.test',
  'smtp://me:hunter2@mail.test?debug=true',
])('%s is refused, and not quoted', (url) => {
  expect(() => serverOf(url)).toThrow('HOLDPOINT_SMTP_URL must be a URL such as');
  expect(() => serverOf(url)).not.toThrow('hunter2');
});

test('any password that is escaped arrives whole', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (pass) => {
    expect(serverOf(`smtp://me:${encodeURIComponent(pass)}@mail.test`)).toMatchObject({
      host: 'mail.test',
      auth: { pass },
    });
  });
  fc.assert(property, { seed: SEED });
});

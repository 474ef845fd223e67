import { Name } from '@holdpoint/contracts';
import { readSettings } from '@holdpoint/service';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { Settings } from '../../settings';
import { namesFor, standingOf, whoIs } from './standing';

const REQUIRED = { DATABASE_URL: 'postgres://db', HOLDPOINT_DIGEST_KEYS: 'k'.repeat(32) };
const ON = {
  HOLDPOINT_PUBLIC_URL: 'https://holdpoint.example.com',
  HOLDPOINT_OIDC_ISSUER: 'https://login.example.com',
  HOLDPOINT_OIDC_CLIENT_ID: 'id',
  HOLDPOINT_OIDC_CLIENT_SECRET: 'secret',
  HOLDPOINT_OIDC_ROLES: 'platform=admin,engineering=approver',
  HOLDPOINT_OIDC_GROUPS: 'sre=on-call',
};
const settingsWith = (env = {}) => readSettings({ ...REQUIRED, ...ON, ...env }, Settings)[0];
const ACCOUNT = { issuer: ON.HOLDPOINT_OIDC_ISSUER, subject: '7' };
const SETTINGS = settingsWith();
const of = (...sources) => standingOf({ ...ACCOUNT, sources }, SETTINGS);

describe('the settings', () => {
  test.each([
    ' platform = admin , Site Staff=approver, ',
    'platform=admin\r\nSite Staff=approver\r\n',
    '\uFEFFplatform=admin; Site Staff=approver;',
  ])('read %j as its tidy form', (HOLDPOINT_OIDC_ROLES) => {
    expect(settingsWith({ HOLDPOINT_OIDC_ROLES }).HOLDPOINT_OIDC_ROLES).toEqual([
      ['platform', 'admin'],
      ['Site Staff', 'approver'],
    ]);
  });

  test('give back whichever groups were written, commas and all', () => {
    const group = fc.stringMatching(/^[a-z/][a-z=,/ :-]{0,20}[a-z]$/);
    const pairs = fc.array(fc.tuple(group, fc.constantFrom('admin', 'auditor')), { minLength: 1 });
    const isRead = (written) => {
      const HOLDPOINT_OIDC_ROLES = written.map((pair) => `${pair.join('=')};`).join('');
      expect(settingsWith({ HOLDPOINT_OIDC_ROLES }).HOLDPOINT_OIDC_ROLES).toEqual(written);
    };
    fc.assert(fc.property(pairs, isRead), { seed: SEED });
  });

  test.each([
    ['HOLDPOINT_OIDC_ROLES', 'platform=amdin'],
    ['HOLDPOINT_OIDC_ROLES', 'admin=platform'],
    ['HOLDPOINT_OIDC_ROLES', '=admin'],
    ['HOLDPOINT_OIDC_ROLES', 'cn=a,ou=b=admin'],
    ['HOLDPOINT_OIDC_GROUPS', 'sre'],
    ['HOLDPOINT_OIDC_ISSUER', 'http://login.example.com'],
    ['HOLDPOINT_OIDC_ISSUER', 'http://127.0.0.1.example.com'],
    ['HOLDPOINT_OIDC_ISSUER', 'login.example.com'],
    ['HOLDPOINT_OIDC_ISSUER', ''],
    ['HOLDPOINT_OIDC_CLIENT_SECRET', ''],
    ['HOLDPOINT_PUBLIC_URL', ''],
    ['HOLDPOINT_OIDC_SCOPES', 'openid,email'],
  ])('refuse %s=%s by its name', (name, value) => {
    expect(() => settingsWith({ [name]: value })).toThrow(`  ${name} `);
  });

  test("take the discovery document's address for the issuer's", () => {
    const pasted = 'https://login.example.com/realms/a/.well-known/openid-configuration';
    expect(settingsWith({ HOLDPOINT_OIDC_ISSUER: pasted }).HOLDPOINT_OIDC_ISSUER).toBe(
      'https://login.example.com/realms/a',
    );
  });
});

describe("the provider's word", () => {
  test.each([
    [['engineering', 'sre', 'other'], ['approver'], ['on-call']],
    ['platform', ['admin'], []],
    [['sre'], [], []],
    [['Platform', 'platform ', 'admin', ['platform'], { platform: true }], [], []],
    ['platform-interns', [], []],
    [undefined, [], []],
  ])('turns the groups %j into %j and %j', (theirs, roles, groups) => {
    expect(of({ groups: theirs })).toMatchObject({ roles, groups });
  });

  test("believes the user's information before the ID token", () => {
    expect(of({ groups: [] }, { groups: ['platform'] }).roles).toEqual([]);
    expect(of({}, { groups: ['platform'] }).roles).toEqual(['admin']);
  });

  const email = 'ana@example.com';
  test.each([
    [[{ email, email_verified: true }], email],
    [[{ email, email_verified: 'true' }], email],
    [[{ email }, { email, xms_edov: true }], email],
    [[{ email }], undefined],
    [[{ email, email_verified: 'false' }], undefined],
    [[{ email }, { email: 'own@example.com', email_verified: true }], undefined],
    [[{ email: '\u212Aim@example.com', email_verified: true }], undefined],
  ])('takes from %j the email %s', (sources, expected) => {
    expect(of(...sources).email).toBe(expected);
  });

  test('gives names that are valid, and never an address that is not verified', () => {
    const isSafe = (claimed, email_verified) => {
      const names = namesFor(of({ email: claimed, email_verified }));
      expect(names.filter((name) => !Name.safeParse(name).success)).toEqual([]);
      if (!email_verified) expect(names.join()).not.toContain('@');
    };
    fc.assert(fc.property(fc.oneof(fc.emailAddress(), fc.string()), fc.boolean(), isSafe), { seed: SEED });
  });

  test('does not make someone of the same subject at another provider', () => {
    const person = { id: 'p', name: 'ana', identity: { issuer: 'https://old.example.com', subject: '7' } };
    expect(whoIs(of({}), [person], [])).toEqual({ person: undefined });
  });

  test('does not bring back someone who was removed before they first signed in', () => {
    const standing = of({ email, email_verified: true });
    expect(whoIs(standing, [], [{ id: 'p', name: 'ana', email }])).toHaveProperty('refusal');
  });
});

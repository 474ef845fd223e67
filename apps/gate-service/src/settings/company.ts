import { Name, PersonRole, Slug } from '@holdpoint/contracts';
import { isLoopback } from '@holdpoint/contracts/loopback';
import { wholeNumber } from '@holdpoint/service';
import { z } from 'zod';

const ISSUER =
  "must be the provider's issuer, an https address with no query, such as https://login.example.com. Only loopback may use http";
const ROLES = `must be pairs of GROUP=ROLE, such as platform=admin,engineering=approver. The roles are ${PersonRole.options.join(', ')}. If a group's name has a comma, end each pair with ";"`;
const GROUPS = `must be pairs of THEIRS=OURS, such as sre=on-call. If a group's name has a comma, end each pair with ";"`;

function isIssuer(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, search, hash, username, password } = new URL(text);
  const isPrivate = protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
  return isPrivate && !(search || hash || username || password) && !text.includes('/.well-known/');
}

/** Each pair is split at its last `=`, since a group may be named as LDAP does: `cn=sre,ou=groups`. */
const pairs = <T>(ours: z.ZodType<T>, error: string) =>
  z.string().transform((text, context) =>
    text
      .split(text.includes(';') ? /[;\n]/ : /[,\n]/)
      .filter((pair) => pair.trim())
      .map((pair): [theirs: string, ours: T] => {
        const [, left = '', right = ''] = /^(.*)=(.*)$/.exec(pair.trim()) ?? [];
        const parsed = ours.safeParse(right.trim());
        if (!left.trim() || !parsed.success) context.addIssue(error);
        return [left.trim(), parsed.data!];
      }),
  );

export const COMPANY_SETTINGS = {
  HOLDPOINT_OIDC_ISSUER: z
    .string()
    .trim()
    // Providers show this address more often than the issuer, and with it the library would not check the issuer.
    .transform((text) => text.replace(/\/\.well-known\/openid-configuration\/?$/, ''))
    .refine(isIssuer, ISSUER)
    .optional()
    .describe('The OpenID Connect provider for [company sign-in](sign-in.md), which this turns on.'),
  HOLDPOINT_OIDC_CLIENT_ID: z.string().trim().optional().describe("Holdpoint's id at the provider."),
  HOLDPOINT_OIDC_CLIENT_SECRET: z.string().trim().optional().describe("Holdpoint's secret at the provider."),
  HOLDPOINT_OIDC_ROLES: pairs(PersonRole, ROLES)
    .optional()
    .describe(
      "The role that each of the provider's groups gives, as `platform=admin,engineering=approver`. Nobody else gets in.",
    ),
  HOLDPOINT_OIDC_GROUPS: pairs(Name, GROUPS)
    .optional()
    .describe("The group here that each of the provider's groups fills, as `sre=on-call`."),
  HOLDPOINT_OIDC_GROUPS_CLAIM: z
    .string()
    .trim()
    .default('groups')
    .describe("The claim that lists a person's groups."),
  HOLDPOINT_OIDC_SCOPES: z
    .string()
    .refine(
      (scopes) => scopes.split(/\s+/).includes('openid'),
      'must be scopes separated by spaces, with openid among them',
    )
    .optional()
    .describe(
      'In place of `openid email profile offline_access`, and `groups` where the provider offers it.',
    ),
  HOLDPOINT_OIDC_TRUST_SECONDS: wholeNumber(15, 86_400)
    .default(900)
    .describe(
      "How long rights outlast the provider's last word for a person. It is asked three times as often.",
    ),
  HOLDPOINT_OIDC_WORKSPACE: Slug.default('default').describe('The workspace that company sign-in leads to.'),
};

const CLIENT = ['HOLDPOINT_OIDC_ISSUER', 'HOLDPOINT_OIDC_CLIENT_ID', 'HOLDPOINT_OIDC_CLIENT_SECRET'];

export function requireAllOrNone(settings: Record<string, unknown>, context: z.RefinementCtx): void {
  // A secret's file may be left in place while the rest is turned off.
  if (!settings.HOLDPOINT_OIDC_ISSUER && !settings.HOLDPOINT_OIDC_CLIENT_ID) return;
  for (const name of [...CLIENT, 'HOLDPOINT_PUBLIC_URL'].filter((name) => !settings[name]))
    context.addIssue({ code: 'custom', path: [name], message: 'is needed for company sign-in' });
}

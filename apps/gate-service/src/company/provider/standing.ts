// What the provider's word on an account means here. Pure.
import { hash } from 'node:crypto';
import { Email, type Identity, Name, type Person, PersonRole } from '@holdpoint/contracts';
import { isKnownAs } from '@holdpoint/gate';
import type { Settings } from '../../settings';

export type Account = Pick<Identity, 'issuer' | 'subject'>;

/** What the provider says of an account. The first source that has a claim is believed. */
export interface Word extends Account {
  sources: Record<string, unknown>[];
}

export interface Standing extends Identity {
  /** With none, they get nothing. */
  roles: PersonRole[];
  /** Only if the provider has verified it. */
  email?: string;
  /** What they say that it is. It proves nothing. */
  claimedEmail?: string;
  hasGroupsClaim: boolean;
}

type Mapping = Pick<
  Settings,
  'HOLDPOINT_OIDC_ROLES' | 'HOLDPOINT_OIDC_GROUPS' | 'HOLDPOINT_OIDC_GROUPS_CLAIM'
>;

export function standingOf({ issuer, subject, sources }: Word, mapping: Mapping): Standing {
  const sourceOf = (claim: string) => sources.find((source) => Object.hasOwn(source, claim));
  const listed = sourceOf(mapping.HOLDPOINT_OIDC_GROUPS_CLAIM)?.[mapping.HOLDPOINT_OIDC_GROUPS_CLAIM];
  const theirs: unknown[] = [listed].flat();
  const mapped = <T>(pairs: [string, T][] = []) =>
    pairs.flatMap(([from, to]) => (theirs.includes(from) ? [to] : []));
  const roles = PersonRole.options.filter((role) => mapped(mapping.HOLDPOINT_OIDC_ROLES).includes(role));
  const groups = roles.length > 0 ? [...new Set(mapped(mapping.HOLDPOINT_OIDC_GROUPS))].sort() : [];

  const claimedEmail = Email.safeParse(sourceOf('email')?.email).data;
  // Cognito says it as a string, and Entra ID by a claim of its own.
  const isVerified = sources.some(
    ({ email, email_verified: verified, xms_edov: ofOwnDomain }) =>
      email === claimedEmail && [true, 'true'].includes((verified ?? ofOwnDomain) as string),
  );
  const email = isVerified ? claimedEmail : undefined;
  return { issuer, subject, roles, groups, email, claimedEmail, hasGroupsClaim: listed !== undefined };
}

export const isOf = ({ identity }: Person, { issuer, subject }: Account) =>
  identity?.issuer === issuer && identity.subject === subject;

/** Who signs in: someone whom we have, or with `person` undefined someone new. */
export function whoIs(
  standing: Standing,
  people: readonly Person[],
  removed: readonly Person[],
): { person: Person | undefined } | { refusal: string } {
  const tied = people.find((person) => isOf(person, standing));
  if (tied) return { person: tied };

  const { email, claimedEmail } = standing;
  const hasAddress = (person: Person) => claimedEmail !== undefined && isKnownAs(person, claimedEmail);
  const listed = people.find(hasAddress);
  if (listed && !email)
    return {
      refusal: `Your provider has not verified that ${claimedEmail} is yours, and someone here has that address. Verify it there, and sign in again.`,
    };
  if (listed?.identity)
    return {
      refusal: `Another account already signs in as ${email}. If yours has taken its place, an admin can run \`holdpoint people detach\`.`,
    };
  if (listed) return { person: listed };

  // Otherwise a removal would last only until the next sign-in.
  const wasRemoved = removed.some((person) =>
    person.identity ? isOf(person, standing) : hasAddress(person),
  );
  return wasRemoved
    ? {
        refusal:
          'An admin has removed you from Holdpoint. To let you back in, they add a person with your email.',
      }
    : { person: undefined };
}

/**
 * Names for someone new, the best first. A name counts as a task's owner and is what others go by, so only a verified
 * address becomes one as it is.
 */
export function namesFor({ issuer, subject, email, claimedEmail }: Standing): string[] {
  const stem = claimedEmail?.match(/^[a-z0-9][a-z0-9._-]{0,40}/i)?.[0] ?? 'person';
  const mark = hash('sha256', JSON.stringify([issuer, subject]));
  const marked = [6, 12, 24].map((length) => `${stem}-${mark.slice(0, length)}`);
  return [...(Name.safeParse(email).success ? [email!] : []), ...marked];
}

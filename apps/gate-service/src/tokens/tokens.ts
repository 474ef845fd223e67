import {
  type Holder,
  type NewToken,
  type Person,
  ProblemError,
  type Token,
  type WithToken,
} from '@holdpoint/contracts';
import { type Origin, secondsAfter } from '@holdpoint/gate';
import { hashToken, hasRole, newToken } from '../callers';
import { assertNamesExist, directoryIn, entryNamed, namesAt } from '../directory';
import { recheckPendingGates } from '../gates';
import { randomId, type UnitOfWork } from '../store';

export async function issueToken(
  unit: UnitOfWork,
  origin: Origin,
  request: NewToken & Pick<Token, 'isInvitation'>,
): Promise<WithToken<Token>> {
  const { holder, label, expiresInSeconds, bridgeFor, isInvitation } = request;
  const principal = await directoryIn(unit).find(holder.type, holder.name);
  if (!principal)
    throw new ProblemError(
      'invalid_request',
      `holder.name is no ${holder.type} of this workspace. Add them first.`,
    );
  if (
    bridgeFor &&
    !('roles' in principal && hasRole(principal, 'approver') && !hasRole(principal, 'admin'))
  ) {
    throw new ProblemError(
      'invalid_request',
      'bridgeFor is for the token of an approver who is no admin. Add the application as a person of its own.',
    );
  }
  await assertNamesExist(directoryIn(unit), ['person'], namesAt('bridgeFor', bridgeFor ?? []));

  if ('roles' in principal) await resumeDetached(unit, origin, principal);

  const secret = newToken();
  const token: Token = {
    id: randomId(),
    holder,
    label: label ?? null,
    createdAt: unit.now,
    expiresAt: expiresInSeconds ? secondsAfter(unit.now, expiresInSeconds) : null,
    revokedAt: null,
    ...(bridgeFor && { bridgeFor: [...new Set(bridgeFor)] }),
    ...(isInvitation && { isInvitation }),
  };
  await unit.record('holdpoint.token.issued.v1', principal.id, { ...origin, token });
  await unit.sql.query('INSERT INTO gate.token_hashes VALUES ($1, $2, $3)', [
    hashToken(secret),
    unit.workspace,
    token.id,
  ]);
  return { ...token, token: secret };
}

/** No provider is left to end their suspension, so being given a way in does. */
async function resumeDetached(unit: UnitOfWork, origin: Origin, { suspended, ...person }: Person) {
  if (!suspended || person.identity) return;
  await unit.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  await recheckPendingGates(unit);
}

export async function revokeToken(unit: UnitOfWork, origin: Origin, id: string): Promise<Token> {
  const found = await entryNamed(directoryIn(unit), 'token', id);
  if (found.revokedAt) return found;
  const token = { ...found, revokedAt: unit.now };
  const holder = await directoryIn(unit).find(token.holder.type, token.holder.name);
  await unit.record('holdpoint.token.revoked.v1', holder?.id ?? id, { ...origin, token });
  return token;
}

export async function revokeTokensOf(
  unit: UnitOfWork,
  origin: Origin,
  { type, name }: Holder,
): Promise<void> {
  for (const { id, holder } of await directoryIn(unit).all('token')) {
    if (holder.type === type && holder.name === name) await revokeToken(unit, origin, id);
  }
}

/** An admin whom the company's provider cannot lock out. A workspace always keeps one. */
export const isOwnAdmin = ({ roles, identity, suspended }: Person) =>
  roles.includes('admin') && !identity && !suspended;

/** An invitation's is not among them, since nobody has its secret. */
export async function workingTokensOf(unit: UnitOfWork, people: string[]): Promise<Token[]> {
  return (await directoryIn(unit).all('token')).filter(
    ({ holder, revokedAt, expiresAt, isInvitation }) =>
      !isInvitation &&
      holder.type === 'person' &&
      people.includes(holder.name) &&
      !revokedAt &&
      (!expiresAt || expiresAt > unit.now),
  );
}

/** Refuses a change after which no such admin would have a token that works. */
export async function assertWayIn(
  unit: UnitOfWork,
  isLost: (token: Token) => boolean,
  refusal: string,
): Promise<void> {
  const admins = (await directoryIn(unit).roster()).people.filter(isOwnAdmin).map(({ name }) => name);
  const keys = await workingTokensOf(unit, admins);
  if (keys.length > 0 && keys.every(isLost)) throw new ProblemError('in_use', refusal);
}

import { type Holder, type NewToken, ProblemError, type Token, type WithToken } from '@holdpoint/contracts';
import { type Origin, secondsAfter } from '@holdpoint/gate';
import type { Batch } from '../store/batch';
import { randomId } from '../store/ids';
import { notFound } from './caller';
import { hashToken, newToken } from './secrets';

export async function issueToken(batch: Batch, origin: Origin, request: NewToken): Promise<WithToken<Token>> {
  const { holder, label, expiresInSeconds } = request;
  const principal = await batch.directory.find(holder.type, holder.name);
  if (!principal)
    throw new ProblemError(
      'invalid_request',
      `holder.name is no ${holder.type} of this workspace. Add them first.`,
    );

  const secret = newToken();
  const token: Token = {
    id: randomId(),
    holder,
    label: label ?? null,
    createdAt: batch.now,
    expiresAt: expiresInSeconds ? secondsAfter(batch.now, expiresInSeconds) : null,
    revokedAt: null,
  };
  await batch.record('holdpoint.token.issued.v1', principal.id, { ...origin, token });
  await batch.sql.query('INSERT INTO gate.token_hashes VALUES ($1, $2, $3)', [
    hashToken(secret),
    batch.workspace,
    token.id,
  ]);
  return { ...token, token: secret };
}

export async function revokeToken(batch: Batch, origin: Origin, id: string): Promise<Token> {
  const found = await batch.directory.find('token', id);
  if (!found) throw notFound('token');
  if (found.revokedAt) return found;
  const token = { ...found, revokedAt: batch.now };
  const holder = await batch.directory.find(token.holder.type, token.holder.name);
  await batch.record('holdpoint.token.revoked.v1', holder?.id ?? id, { ...origin, token });
  return token;
}

export async function revokeTokensOf(batch: Batch, origin: Origin, { type, name }: Holder): Promise<void> {
  for (const { id, holder } of await batch.directory.all('token')) {
    if (holder.type === type && holder.name === name) await revokeToken(batch, origin, id);
  }
}

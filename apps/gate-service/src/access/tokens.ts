import {
  type Holder,
  type ListedToken,
  type NewToken,
  ProblemError,
  type Token,
  type WithToken,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Origin, secondsAfter } from '@holdpoint/gate';
import type { Batch } from '../store/batch';
import { randomId } from '../store/ids';
import { type Caller, notFound, tokenIdOf } from './caller';
import type { TokenRef } from './passes';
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

/** Refuses a change after which no admin would have a token that works. */
export async function assertWayIn(
  batch: Batch,
  isLost: (token: Token) => boolean,
  refusal: string,
): Promise<void> {
  const admins = (await batch.roster()).people.flatMap(({ name, roles }) =>
    roles.includes('admin') ? name : [],
  );
  const keys = (await batch.directory.all('token')).filter(
    ({ holder, revokedAt, expiresAt }) =>
      holder.type === 'person' &&
      admins.includes(holder.name) &&
      !revokedAt &&
      (!expiresAt || expiresAt > batch.now),
  );
  if (keys.length > 0 && keys.every(isLost)) throw new ProblemError('in_use', refusal);
}

export async function noteUse(sql: Sql, { workspace, tokenId }: TokenRef): Promise<void> {
  await sql.query(
    `UPDATE gate.token_hashes SET last_used_at = now()
     WHERE workspace = $1 AND token_id = $2 AND (last_used_at IS NULL OR last_used_at < now() - interval '50 seconds')`,
    [workspace, tokenId],
  );
}

export async function withUse(sql: Sql, caller: Caller, tokens: Token[]): Promise<ListedToken[]> {
  const rows = await sql.query<{ id: string; at: Date | null }>(
    'SELECT token_id AS id, last_used_at AS at FROM gate.token_hashes WHERE workspace = $1 AND token_id = ANY($2)',
    [caller.workspace, tokens.map(({ id }) => id)],
  );
  const used = new Map(rows.map(({ id, at }) => [id, at?.toISOString()]));
  return tokens.map((token) => ({
    ...token,
    lastUsedAt: used.get(token.id) ?? null,
    isCurrent: token.id === tokenIdOf(caller),
  }));
}

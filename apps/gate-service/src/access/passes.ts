// Short-lived secrets that stand for a token: sign-in codes, sessions and chat link codes. Each ends with its token.
import type { Sql } from '@holdpoint/database';
import { type Caller, tokenIdOf } from './caller';
import { hashToken, newPassword } from './secrets';

const SECONDS = { 'sign-in': 900, session: 14 * 86_400, 'chat-link': 600 };
type PassKind = keyof typeof SECONDS;

export interface TokenRef {
  workspace: string;
  tokenId: string;
}

export async function issuePass(sql: Sql, kind: PassKind, holder: Pick<Caller, 'workspace' | 'proof'>) {
  // 131 bits, and short enough for a chat's start link and a small QR code.
  const secret = newPassword().slice(0, 22);
  const [row] = await sql.query<{ expires_at: Date }>(
    `WITH old AS (DELETE FROM gate.passes WHERE expires_at < now())
     INSERT INTO gate.passes VALUES ($1, $2, $3, $4, now() + $5 * interval '1 second') RETURNING expires_at`,
    [hashToken(secret), kind, holder.workspace, tokenIdOf(holder), SECONDS[kind]],
  );
  return { secret, expiresAt: row!.expires_at };
}

const LIVE = 'gate.passes WHERE hash = $1 AND kind = $2 AND expires_at > now()';
const REF = 'workspace, token_id AS "tokenId"';

export async function findPass(sql: Sql, kind: PassKind, secret: string): Promise<TokenRef | undefined> {
  return (await sql.query<TokenRef>(`SELECT ${REF} FROM ${LIVE}`, [hashToken(secret), kind]))[0];
}

/** Of several who present one secret, only one gets it. */
export async function spendPass(sql: Sql, kind: PassKind, secret: string): Promise<TokenRef | undefined> {
  return (await sql.query<TokenRef>(`DELETE FROM ${LIVE} RETURNING ${REF}`, [hashToken(secret), kind]))[0];
}

import { Database, type Sql } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { type Caller, type Proof, rootOf } from './caller';
import { hashToken, newPassword } from './secrets';

export const PASS_TABLES = {
  AddPassesAndImages1798000000003: `
    CREATE TABLE gate.passes (
      hash       text COLLATE "C" PRIMARY KEY,
      kind       text NOT NULL,
      workspace  text COLLATE "C" NOT NULL,
      token_id   text COLLATE "C" NOT NULL,
      expires_at timestamptz NOT NULL
    );
    CREATE INDEX passes_expiring ON gate.passes (expires_at);`,
  AddSignInMethods1798000000030: `
    -- token_id is the id of a proof of this method.
    ALTER TABLE gate.passes ADD method text NOT NULL DEFAULT 'token';`,
};

const SECONDS = { 'sign-in': 900, invitation: 3 * 86_400, session: 14 * 86_400, 'chat-link': 600 };
type PassKind = keyof typeof SECONDS;

const LIVE = 'gate.passes WHERE hash = $1 AND kind = $2 AND expires_at > now()';
const PROOF = 'workspace, method, token_id AS id';

interface PassOptions {
  sql?: Sql;
  secret?: string;
  /** In place of its kind's own lifetime. */
  until?: string | null;
}

/** Ends the sessions and codes that stand for a proof which may itself come to work again. */
export async function endPassesOf(sql: Sql, { workspace, method, id }: Proof): Promise<void> {
  await sql.query('DELETE FROM gate.passes WHERE workspace = $1 AND method = $2 AND token_id = $3', [
    workspace,
    method,
    id,
  ]);
}

/** Returns those of the tokens whose invitation had not been used. */
export function endInvitations(sql: Sql, workspace: string, tokenIds: string[]): Promise<{ id: string }[]> {
  return sql.query(
    `DELETE FROM gate.passes WHERE workspace = $1 AND kind = 'invitation' AND token_id = ANY($2) RETURNING token_id AS id`,
    [workspace, tokenIds],
  );
}

/** Short-lived secrets that stand for a proof, and end with it: sign-in codes, invitations, sessions and chat link codes. */
@Injectable()
export class Passes {
  constructor(private readonly database: Database) {}

  async issue(kind: PassKind, { proof }: Pick<Caller, 'proof'>, options: PassOptions = {}) {
    const { workspace, method, id } = rootOf(proof);
    // 131 bits, and short enough for a chat's start link and a small QR code.
    const { sql = this.database, secret = newPassword().slice(0, 22), until = null } = options;
    const [row] = await sql.query<{ expires_at: Date }>(
      `WITH old AS (DELETE FROM gate.passes WHERE expires_at < now())
       INSERT INTO gate.passes VALUES ($1, $2, $3, $4, coalesce($7::timestamptz, now() + $5 * interval '1 second'), $6)
       RETURNING expires_at`,
      [hashToken(secret), kind, workspace, id, SECONDS[kind], method, until],
    );
    return { secret, expiresAt: row!.expires_at };
  }

  async find(kind: PassKind, hash: string, sql: Sql = this.database): Promise<Proof | undefined> {
    return (await sql.query<Proof>(`SELECT ${PROOF} FROM ${LIVE}`, [hash, kind]))[0];
  }

  /** Of several who present one secret, only one gets it. */
  async spend(kind: PassKind, hash: string, sql: Sql = this.database): Promise<Proof | undefined> {
    return (await sql.query<Proof>(`DELETE FROM ${LIVE} RETURNING ${PROOF}`, [hash, kind]))[0];
  }
}

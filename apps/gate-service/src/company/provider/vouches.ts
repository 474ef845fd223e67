import type { Database, Sql } from '@holdpoint/database';
import { deriveKey, seal, unseal } from '@holdpoint/outbound';
import type { UnitOfWork } from '../../store';
import type { Account } from './standing';

/** One account's turn to be asked about. */
export interface Check extends Account {
  workspace: string;
  /** The row's, as this check last saw it. A sign-in replaces it, and so outdates the check. */
  sealed: string;
  askedAt: Date;
}

/** Longer than a check's requests can take, so that no two replicas spend one refresh token. */
const TURN_SECONDS = 60;
const KEY = 'workspace = $1 AND issuer = $2 AND subject = $3';
const SECOND = "interval '1 second'";

const keyOf = (workspace: string, { issuer, subject }: Account) => [workspace, issuer, subject];
const ownerOf = (workspace: string, account: Account) => JSON.stringify(keyOf(workspace, account));

/** The table of how long the provider's word holds. Each span runs from when it was asked, by the database's clock. */
export class Vouches {
  /** Between attempts that fail. */
  readonly retrySeconds: number;
  private readonly keys: Buffer[];

  constructor(
    private readonly database: Database,
    secrets: readonly string[],
    private readonly trustSeconds: number,
  ) {
    this.keys = secrets.map((secret) => deriveKey(secret, 'refresh token'));
    this.retrySeconds = Math.min(60, trustSeconds / 15);
  }

  async begin(
    { sql, workspace }: UnitOfWork,
    account: Account,
    refreshToken: string,
    askedAt: Date,
  ): Promise<void> {
    await sql.query(
      `INSERT INTO gate.vouches VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (workspace, issuer, subject)
       DO UPDATE SET refresh_token = $4, good_until = $5, check_at = $6`,
      [
        ...keyOf(workspace, account),
        seal(this.keys[0]!, ownerOf(workspace, account), refreshToken),
        ...this.timesFrom(askedAt),
      ],
    );
  }

  async end({ sql, workspace }: UnitOfWork, account: Account): Promise<void> {
    await sql.query(`DELETE FROM gate.vouches WHERE ${KEY}`, keyOf(workspace, account));
  }

  takeDue(count: number): Promise<Check[]> {
    return this.database.query<Check>(
      `WITH due AS MATERIALIZED (
         SELECT workspace, issuer, subject FROM gate.vouches WHERE check_at <= now()
         ORDER BY check_at LIMIT $1 FOR UPDATE SKIP LOCKED)
       UPDATE gate.vouches SET check_at = now() + $2 * ${SECOND} WHERE (workspace, issuer, subject) IN (TABLE due)
       RETURNING workspace, issuer, subject, refresh_token AS sealed, now() AS "askedAt"`,
      [count, TURN_SECONDS],
    );
  }

  /** Everyone whose time is up. */
  lapsed(sql: Sql = this.database): Promise<(Account & { workspace: string })[]> {
    return sql.query('SELECT workspace, issuer, subject FROM gate.vouches WHERE good_until <= now()');
  }

  refreshTokenOf(check: Check): string {
    for (const key of this.keys) {
      try {
        return unseal(key, ownerOf(check.workspace, check), check.sealed);
      } catch {
        continue;
      }
    }
    throw new Error('A refresh token is sealed with a key that HOLDPOINT_DIGEST_KEYS lacks');
  }

  /** It is sealed with the newest key, so a rotation needs no step of its own. */
  async keep(check: Check, refreshToken: string): Promise<void> {
    const sealed = seal(this.keys[0]!, ownerOf(check.workspace, check), refreshToken);
    await this.database.query(
      `UPDATE gate.vouches SET refresh_token = $5 WHERE ${KEY} AND refresh_token = $4`,
      [...keyOf(check.workspace, check), check.sealed, sealed],
    );
    check.sealed = sealed;
  }

  /** Undefined if the check is outdated. */
  async stateOf({ sql, now }: UnitOfWork, check: Check): Promise<'good' | 'lapsed' | undefined> {
    const [row] = await sql.query<{ good_until: Date }>(
      `SELECT good_until FROM gate.vouches WHERE ${KEY} AND refresh_token = $4`,
      [...keyOf(check.workspace, check), check.sealed],
    );
    return row && (row.good_until > new Date(now) ? 'good' : 'lapsed');
  }

  async renew({ sql }: UnitOfWork, check: Check): Promise<void> {
    await sql.query(`UPDATE gate.vouches SET good_until = $4, check_at = $5 WHERE ${KEY}`, [
      ...keyOf(check.workspace, check),
      ...this.timesFrom(check.askedAt),
    ]);
  }

  /** One attempt falls just as the time is up, so that they are suspended then. */
  async retry({ sql }: UnitOfWork, check: Check): Promise<void> {
    await sql.query(
      `UPDATE gate.vouches
       SET check_at = least(now() + $4::float8 * ${SECOND}, CASE WHEN good_until > now() THEN good_until END) WHERE ${KEY}`,
      [...keyOf(check.workspace, check), this.retrySeconds],
    );
  }

  /** When their rights end, and when to ask again. */
  private timesFrom(askedAt: Date): string[] {
    return [1, 1 / 3].map((part) =>
      new Date(askedAt.getTime() + part * this.trustSeconds * 1000).toISOString(),
    );
  }
}

import type { AuditAlert } from '@holdpoint/contracts';
import { Database, type Sql } from '@holdpoint/database';
import { Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import type { Finding } from './findings';
import type { Tree } from './tree/trees';

/** Who raised an alert, and so who can tell that it has ended. */
type Source = 'signing' | 'comparison';

const MOST_SHOWN = 20;

/** Tells of a finding: in the service's log once, and in a metric and the state route for as long as it lasts. */
@Injectable()
export class Alerts {
  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  async raise(sql: Sql, { origin, workspace }: Tree, source: Source, finding: Finding): Promise<void> {
    const { kind, position, detail } = finding;
    const [alert] = await sql.query<{ isNew: boolean }>(
      `INSERT INTO audit.alerts (origin, source, kind, position, detail) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (origin, source, kind) WHERE ended_at IS NULL DO UPDATE SET seen_at = now()
       RETURNING raised_at = now() AS "isNew"`,
      [origin, source, kind, position, detail],
    );
    if (alert?.isNew) this.logger.error({ workspace, origin, kind, position }, `Audit alert: ${detail}`);
  }

  /** Ends the alerts that their source has not seen since a time, by default since this transaction began. */
  async endUnseen(sql: Sql, { origin, workspace }: Tree, source: Source, since?: string): Promise<void> {
    const ended = await sql.query<{ kind: string }>(
      `UPDATE audit.alerts SET ended_at = now()
       WHERE origin = $1 AND source = $2 AND ended_at IS NULL AND seen_at < coalesce($3, now()) RETURNING kind`,
      [origin, source, since],
    );
    for (const { kind } of ended) this.logger.warn({ workspace, origin, kind }, 'An audit alert has ended');
  }

  /** With those of the workspace's earlier origins, so that starting a new one does not hide why. */
  async of(workspace: string): Promise<AuditAlert[]> {
    const rows = await this.database.query<Finding & { raisedAt: Date; endedAt: Date | null }>(
      `SELECT kind, position::float8 AS position, detail, raised_at AS "raisedAt", coalesce(ended_at, retired_at) AS "endedAt"
       FROM audit.alerts JOIN audit.trees USING (origin) WHERE workspace = $1
       ORDER BY "endedAt" DESC NULLS FIRST, raised_at LIMIT ${MOST_SHOWN}`,
      [workspace],
    );
    // Signing and the comparison may each have found the same thing.
    const isRepeat = ({ detail, endedAt }: (typeof rows)[number], index: number) =>
      !endedAt && rows.findIndex((row) => row.detail === detail) < index;
    return rows
      .filter((row, index) => !isRepeat(row, index))
      .map((row) => ({
        ...row,
        raisedAt: row.raisedAt.toISOString(),
        endedAt: row.endedAt?.toISOString() ?? null,
      }));
  }

  async workspacesBehind(): Promise<string[]> {
    const trees = await this.database.query<{ workspace: string }>(
      `SELECT DISTINCT workspace FROM audit.trees JOIN audit.alerts USING (origin)
       WHERE retired_at IS NULL AND ended_at IS NULL AND kind = 'behind'`,
    );
    return trees.map(({ workspace }) => workspace);
  }
}

import type { EventData, Fact, LoggedEvent } from '@holdpoint/contracts';
import type { StoredEvent } from '@holdpoint/event-log';
import { type LimitUse, secondsAfter } from '@holdpoint/gate';
import { millionths } from '@holdpoint/policy';
import type { Projection, UnitOfWork } from '../store';

export const LIMIT_TABLES = {
  AddLimits1798000000150: `
    -- What each allowed call added, in millionths, and the running total: a window is two look-ups, however full.
    CREATE TABLE gate.limit_uses (
      workspace text COLLATE "C" NOT NULL,
      agent     text COLLATE "C" NOT NULL,
      measure   text COLLATE "C" NOT NULL,
      variant   text COLLATE "C" NOT NULL,
      per       text COLLATE "C" NOT NULL,
      at        timestamptz NOT NULL,
      position  bigint NOT NULL,
      amount    numeric NOT NULL,
      total     numeric NOT NULL,
      PRIMARY KEY (workspace, agent, measure, variant, per, at, position)
    );
    -- Which variants and digest keys a measure has been used under.
    CREATE TABLE gate.limit_series (
      workspace    text COLLATE "C" NOT NULL,
      agent        text COLLATE "C" NOT NULL,
      measure      text COLLATE "C" NOT NULL,
      variant      text COLLATE "C" NOT NULL,
      key_id       text COLLATE "C" NOT NULL,
      last_at      timestamptz NOT NULL,
      counts_until timestamptz NOT NULL,
      PRIMARY KEY (workspace, agent, measure, variant, key_id)
    ) WITH (fillfactor = 50);`,
};

/** The measure of a series that stands for whatever a restored log has lost, of any of an agent's limits. */
export const LOST = 'lost';

/** Its writes are not held back, so the next command of a shared commit counts them. */
export class LimitProjection implements Projection {
  static readonly tables = ['limit_uses', 'limit_series'];
  private readonly kept: EventData<'holdpoint.limit.kept.v1'>[] = [];

  constructor(private readonly unit: UnitOfWork) {}

  async apply({ type, time, data }: Fact, { position }: StoredEvent): Promise<void> {
    if (type === 'holdpoint.limit.used.v1') await this.add(data, time, position);
    else if (type === 'holdpoint.limit.kept.v1') {
      this.kept.push(data);
      await this.extendSeries(data, data.usedAt);
    } else if (type === 'holdpoint.workspace.restored.v1') {
      await this.write(
        `INSERT INTO gate.limit_series SELECT workspace, name, $2, '', '', $3, $3
         FROM gate.directory WHERE workspace = $1 AND kind = 'agent' AND NOT removed
         ON CONFLICT ON CONSTRAINT limit_series_pkey DO UPDATE SET last_at = excluded.last_at`,
        [LOST, time],
      );
    } else if (type === 'holdpoint.policy.saved.v1') {
      await this.write('DELETE FROM gate.limit_series WHERE workspace = $1 AND agent = $2 AND measure = $3', [
        data.agent,
        LOST,
      ]);
    }
  }

  /** A commit has the rows of kept uses already. A rebuild puts them back in their place, and adds up again. */
  async flush(): Promise<void> {
    if (this.kept.length === 0) return;
    const uses = this.kept
      .splice(0)
      .map(({ agent, measure, variant, per, amount, usedAt, usedPosition }) => ({
        ...{ agent, measure, variant, per: per?.value ?? '' },
        ...{ at: usedAt, position: usedPosition, amount: String(millionths(amount)) },
      }));
    const added = await this.unit.sql.query(
      `INSERT INTO gate.limit_uses
       SELECT $1, agent, measure, variant, per, at, position, amount, 0
       FROM json_populate_recordset(NULL::gate.limit_uses, $2) ON CONFLICT DO NOTHING
       RETURNING agent, measure, variant, per`,
      [this.unit.workspace, JSON.stringify(uses)],
    );
    if (added.length === 0) return;
    await this.write(
      `UPDATE gate.limit_uses AS used SET total = summed.total
       FROM (SELECT ctid, sum(amount) OVER (PARTITION BY agent, measure, variant, per ORDER BY at, position) AS total
             FROM gate.limit_uses WHERE workspace = $1 AND (agent, measure, variant, per) IN (
               SELECT agent, measure, variant, per FROM json_populate_recordset(NULL::gate.limit_uses, $2))) AS summed
       WHERE used.ctid = summed.ctid AND used.total <> summed.total`,
      [JSON.stringify(added)],
    );
  }

  private async add(use: EventData<'holdpoint.limit.used.v1'>, time: string, position: number) {
    const { agent, measure, variant, per, amount } = use;
    // Should the clock go back, a use still comes after the one before it.
    await this.write(
      `INSERT INTO gate.limit_uses
       SELECT $1, $2, $3, $4, $5, greatest($6::timestamptz, max(at)), $7::bigint, $8::numeric, coalesce(max(total), 0) + $8::numeric
       FROM (SELECT at, total FROM gate.limit_uses
             WHERE workspace = $1::text AND agent = $2::text AND measure = $3::text AND variant = $4::text AND per = $5::text
             ORDER BY at DESC, position DESC LIMIT 1) AS last`,
      [agent, measure, variant, per?.value ?? '', time, position, String(millionths(amount))],
    );
    await this.extendSeries(use, time);
  }

  private async extendSeries(use: LimitUse & { agent: string }, time: string) {
    const { agent, measure, variant, per, withinSeconds } = use;
    await this.write(
      `INSERT INTO gate.limit_series AS series VALUES ($1, $2, $3, $4, $5, $6, $7)
       ON CONFLICT ON CONSTRAINT limit_series_pkey DO UPDATE SET last_at = greatest(series.last_at, excluded.last_at),
         counts_until = greatest(series.counts_until, excluded.counts_until)`,
      [agent, measure, variant, per?.keyId ?? '', time, secondsAfter(time, withinSeconds)],
    );
  }

  private write(statement: string, values: unknown[]): Promise<unknown> {
    return this.unit.sql.deferred.query(statement, [this.unit.workspace, ...values]);
  }
}

/** For uses that are in no window any more. The running totals of the others stay right without them. */
export async function dropLimitUses(
  { sql, workspace }: UnitOfWork,
  uses: readonly LoggedEvent<'holdpoint.limit.used.v1'>[],
): Promise<void> {
  if (uses.length === 0) return;
  const rows = uses.map(({ data: { agent, measure, variant, per }, time: at, position }) => {
    return { workspace, agent, measure, variant, per: per?.value ?? '', at, position };
  });
  await sql.query(
    `DELETE FROM gate.limit_uses WHERE (workspace, agent, measure, variant, per, at, position) IN (
       SELECT workspace, agent, measure, variant, per, at, position FROM json_populate_recordset(NULL::gate.limit_uses, $1))`,
    [JSON.stringify(rows)],
  );
}

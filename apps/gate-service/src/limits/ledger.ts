import type { Ruling } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type LimitUse, secondsAfter } from '@holdpoint/gate';
import {
  type Call,
  type Charge,
  chargesOf,
  NO_TOTALS,
  otherVariants,
  type Total,
  type Totals,
  type VersionedPolicy,
} from '@holdpoint/policy';
import { Injectable } from '@nestjs/common';
import { Digester } from '../digests';
import { LOST } from './projection';

/** A unit of work, whose lock makes the totals exact. A test of a policy makes do without one. */
interface Moment {
  sql: Sql;
  workspace: string;
  now: string;
}

export interface Account {
  totals: Totals;
  /** What the call adds to its limits, if this ruling allows it. */
  usesOf(ruling: Ruling): LimitUse[];
}

/** Reads the totals of the limits that a call may meet. */
@Injectable()
export class Ledger {
  constructor(private readonly digester: Digester) {}

  async accountOf(moment: Moment, call: Call, policy: VersionedPolicy): Promise<Account> {
    const entries = await Promise.all(
      chargesOf(call, policy).map(async (charge) => {
        const scope = `${moment.workspace}/${call.agent}/${charge.measure}`;
        const digests = charge.per === null ? [] : this.digester.of('limit', scope, charge.per);
        const pers = charge.per === null ? [{ keyId: '', value: '' }] : digests;
        const total = await readTotal(moment, call.agent, charge, otherVariants(policy, charge), pers);
        return { ...charge, per: digests[0] ?? null, total };
      }),
    );
    const entryOf = (rule: number) => entries.find((each) => each.rule === rule);
    return {
      totals: (charge) => entryOf(charge.rule)?.total ?? NO_TOTALS(charge),
      usesOf: ({ outcome, limits = [] }) =>
        (outcome === 'allow' ? limits : []).map(({ rule, max, withinSeconds }) => {
          const { measure, variant, per, amount } = entryOf(rule)!;
          return { measure, variant, per, amount, max, withinSeconds };
        }),
    };
  }
}

async function readTotal(
  { sql, workspace, now }: Moment,
  agent: string,
  { measure, limit }: Charge,
  notVariants: string[],
  pers: readonly { keyId: string; value: string }[],
): Promise<Total> {
  const inWindow = `FROM gate.limit_uses WHERE workspace = $1 AND agent = $2 AND measure = series.measure
                    AND variant = series.variant AND per = keyed.per AND at > $5`;
  const rows = await sql.query<{ measure: string; key_id: string; has_key: boolean; used: string }>(
    `SELECT measure, key_id, keyed.per IS NOT NULL AS has_key, coalesce(
         (SELECT total ${inWindow} ORDER BY at DESC, position DESC LIMIT 1) -
         (SELECT total - amount ${inWindow} ORDER BY at, position LIMIT 1), 0)::text AS used
     FROM gate.limit_series AS series LEFT JOIN unnest($6::text[], $7::text[]) AS keyed(key_id, per) USING (key_id)
     WHERE workspace = $1 AND agent = $2 AND measure = ANY($3) AND variant <> ALL($4) AND last_at > $5`,
    [
      ...[workspace, agent, [measure, LOST], notVariants, secondsAfter(now, -limit.withinSeconds)],
      ...[pers.map(({ keyId }) => keyId), pers.map(({ value }) => value)],
    ],
  );
  if (rows.some((row) => row.measure === LOST))
    return {
      unknown:
        'may have lost count, because a backup was restored. It counts on from there once an admin saves the policy again, or its time has passed',
    };
  const keyless = rows.find((row) => !row.has_key);
  if (keyless)
    return {
      unknown: `was counted under the digest key ${keyless.key_id}, which this server lacks. An admin can add it to HOLDPOINT_DIGEST_KEYS`,
    };
  return rows.reduce((sum, { used }) => sum + BigInt(used), 0n);
}

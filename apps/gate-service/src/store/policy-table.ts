import type { Page, PageQuery, PolicyVersion } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { pageOf } from './page';

export async function readPolicy(sql: Sql, workspace: string, agent: string, version: number) {
  const [row] = await sql.query<{ policy: string }>(
    'SELECT policy FROM gate.policies WHERE workspace = $1 AND agent = $2 AND version = $3::bigint',
    [workspace, agent, version],
  );
  return row && (JSON.parse(row.policy) as PolicyVersion);
}

export async function pagePolicies(
  sql: Sql,
  workspace: string,
  agent: string,
  { limit, cursor }: PageQuery,
): Promise<Page<PolicyVersion>> {
  const rows = await sql.query<{ position: number; policy: string }>(
    `SELECT version AS position, policy FROM gate.policies
     WHERE workspace = $1 AND agent = $2 AND ($3::bigint IS NULL OR version < $3) ORDER BY version DESC LIMIT $4`,
    [workspace, agent, cursor, limit + 1],
  );
  return pageOf(rows, limit, ({ policy }) => JSON.parse(policy) as PolicyVersion);
}

export async function writePolicy(sql: Sql, workspace: string, policy: PolicyVersion): Promise<void> {
  await sql.query('INSERT INTO gate.policies VALUES ($1, $2, $3, $4)', [
    workspace,
    policy.agent,
    policy.version,
    JSON.stringify(policy),
  ]);
}

const CACHED_POLICIES = 1000;

/** A committed version never changes, so it needs no invalidation. */
export class PolicyCache {
  private readonly cached = new Map<string, PolicyVersion>();

  async read(
    sql: Sql,
    workspace: string,
    agent: string,
    version: number,
  ): Promise<PolicyVersion | undefined> {
    const key = `${workspace}/${agent}/${version}`;
    const policy = this.cached.get(key) ?? (await readPolicy(sql, workspace, agent, version));
    if (this.cached.size >= CACHED_POLICIES) this.cached.clear();
    if (policy) this.cached.set(key, policy);
    return policy;
  }
}

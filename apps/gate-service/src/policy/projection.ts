import type { Fact, PageQuery, PolicyVersion } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { pageOf, type Projection, type UnitOfWork } from '../store';

export const POLICY_TABLES = {
  CreateTables1798000000001: `
    CREATE TABLE gate.policies (
      workspace text COLLATE "C" NOT NULL,
      agent     text COLLATE "C" NOT NULL,
      version   integer NOT NULL,
      policy    text NOT NULL,
      PRIMARY KEY (workspace, agent, version)
    );`,
};

export const policyIn = (unit: UnitOfWork, agent: string, version: number) =>
  unit.of(PolicyProjection).read(agent, version);

export class PolicyProjection implements Projection {
  static readonly tables = ['policies'];
  /** These may yet be rolled back, so they stay out of the replica's memory. */
  private readonly saved = new Map<string, PolicyVersion>();

  constructor(private readonly unit: UnitOfWork) {}

  async read(agent: string, version: number): Promise<PolicyVersion | undefined> {
    const { sql, workspace, memory } = this.unit;
    const key = `${workspace}/policy/${agent}/${version}`;
    const known = this.saved.get(key) ?? (memory.constants.get(key) as PolicyVersion | undefined);
    if (known) return known;
    const policy = await readPolicy(sql, workspace, agent, version);
    memory.constants.set(key, policy);
    return policy;
  }

  async apply({ type, time, data }: Fact): Promise<void> {
    if (type !== 'holdpoint.policy.saved.v1') return;
    const { sql, workspace } = this.unit;
    const { agent, version, policy, source, by, restoredFrom } = data;
    const saved = { agent, version, ...policy, source, savedAt: time, savedBy: by, restoredFrom };
    this.saved.set(`${workspace}/policy/${agent}/${version}`, saved);
    await sql.query('INSERT INTO gate.policies VALUES ($1, $2, $3, $4)', [
      workspace,
      agent,
      version,
      JSON.stringify(saved),
    ]);
  }
}

export async function readPolicy(sql: Sql, workspace: string, agent: string, version: number) {
  const [row] = await sql.query<{ policy: string }>(
    'SELECT policy FROM gate.policies WHERE workspace = $1 AND agent = $2 AND version = $3::bigint',
    [workspace, agent, version],
  );
  return row && (JSON.parse(row.policy) as PolicyVersion);
}

export async function pageOfVersions(sql: Sql, workspace: string, agent: string, query: PageQuery) {
  const rows = await sql.query<{ position: number; policy: string }>(
    `SELECT version AS position, policy FROM gate.policies
     WHERE workspace = $1 AND agent = $2 AND ($3::bigint IS NULL OR version < $3) ORDER BY version DESC LIMIT $4`,
    [workspace, agent, query.cursor, query.limit + 1],
  );
  return pageOf(rows, query.limit, ({ policy }) => JSON.parse(policy) as PolicyVersion);
}

/** Of any version of the agent's policy or the workspace's rules, since a task may be pinned to an old one. */
export async function longestWindowSeconds(sql: Sql, workspace: string, agent: string): Promise<number> {
  const [longest] = await sql.query<{ seconds: number }>(
    `SELECT coalesce(max(found[1]::int), 0) AS seconds
     FROM (SELECT policy FROM gate.policies WHERE workspace = $1 AND agent = $2
           UNION ALL SELECT rules FROM gate.workspace_rules WHERE workspace = $1) versions,
       regexp_matches(policy, '"withinSeconds":([0-9]+)', 'g') AS found`,
    [workspace, agent],
  );
  return longest!.seconds;
}

import { hash } from 'node:crypto';
import type { Fact, LastingGrant, Pruning } from '@holdpoint/contracts';
import type { StoredEvent } from '@holdpoint/event-log';
import { evolveLastingGrant, lastingGrantIdsIn } from '@holdpoint/gate';
import { type Projection, type UnitOfWork, WorkingSet } from '../store';

export const GRANT_TABLES = {
  AddLastingGrants1798000000040: `
    CREATE TABLE gate.lasting_grants (
      workspace text COLLATE "C" NOT NULL,
      id        text COLLATE "C" NOT NULL,
      agent     text COLLATE "C" NOT NULL,
      -- A hash, since a project's name may be longer than an index takes.
      project   text COLLATE "C" NOT NULL,
      position  bigint NOT NULL,
      lapses_at timestamptz NOT NULL,
      state     text NOT NULL,
      PRIMARY KEY (workspace, id)
    ) WITH (fillfactor = 50);
    CREATE INDEX lasting_grants_of_project ON gate.lasting_grants (workspace, agent, project);`,
};

const keyOf = (agent: string, project: string) =>
  `${agent}/${hash('sha256', JSON.stringify(project), 'base64url')}`;

/** Says which grants a command will read. */
export function expectGrants(unit: UnitOfWork, agent: string, project: string | undefined): void {
  if (project !== undefined) unit.of(GrantProjection).byProject.expect(keyOf(agent, project));
}

/** An agent's grants in one project, lapsed ones too. */
export async function grantsIn(
  unit: UnitOfWork,
  agent: string,
  project: string | undefined,
): Promise<LastingGrant[]> {
  return project === undefined ? [] : (await unit.of(GrantProjection).byProject.get(keyOf(agent, project)))!;
}

/** What a pruning carries of the grants that its gates used. Without it, a rebuild would let them lapse early. */
export async function grantUses(unit: UnitOfWork, ids: readonly string[]): Promise<Pruning['usedGrants']> {
  const grants = await grantsNamed(unit, ids);
  return grants.flatMap(({ id, uses, lastUsedAt }) => (lastUsedAt ? { id, uses, lastUsedAt } : []));
}

async function grantsNamed(unit: UnitOfWork, ids: readonly string[]): Promise<LastingGrant[]> {
  await unit.of(GrantProjection).flush();
  const rows = await unit.sql.query<{ state: string }>(
    'SELECT state FROM gate.lasting_grants WHERE workspace = $1 AND id = ANY($2) ORDER BY position',
    [unit.workspace, ids],
  );
  return rows.map(({ state }) => JSON.parse(state) as LastingGrant);
}

export class GrantProjection implements Projection {
  static readonly tables = ['lasting_grants'];
  readonly byProject: WorkingSet<LastingGrant[]>;
  /** A grant may be used many times in one commit, and is written once. */
  private readonly unwritten = new Map<string, { grant: LastingGrant; position: number }>();

  constructor(private readonly unit: UnitOfWork) {
    this.byProject = new WorkingSet(unit, 'grants', async (keys) => {
      const rows = await unit.sql.query<{ key: string; state: string }>(
        `SELECT agent || '/' || project AS key, state FROM gate.lasting_grants
         WHERE workspace = $1 AND agent = ANY($2) AND project = ANY($3) ORDER BY position`,
        [unit.workspace, ...[0, 1].map((part) => keys.map((key) => key.split('/')[part]))],
      );
      return keys.map((key) => [
        key,
        () => rows.flatMap((row) => (row.key === key ? (JSON.parse(row.state) as LastingGrant) : [])),
      ]);
    });
  }

  load(): Promise<void> {
    return this.byProject.load();
  }

  async apply(fact: Fact, { position }: StoredEvent): Promise<void> {
    const ids = lastingGrantIdsIn(fact);
    if (ids.length === 0) return;
    if (fact.type === 'holdpoint.lasting-grant.ended.v1') return this.drop(fact.data.grantId);
    if (fact.type === 'holdpoint.lasting-grant.given.v1') {
      const given = evolveLastingGrant(null, fact)!;
      await this.change(given.agent, given.project, position, (grants) => [...grants, given]);
    } else if (fact.type === 'holdpoint.content.pruned.v1') {
      for (const { id, agent, project } of await grantsNamed(this.unit, ids)) {
        await this.change(agent, project, position, (grants) =>
          grants.map((grant) => (grant.id === id ? evolveLastingGrant(grant, fact)! : grant)),
        );
      }
    } else if (fact.type === 'holdpoint.gate.requested.v1' && fact.data.inspection.project !== undefined) {
      await this.change(fact.data.agent, fact.data.inspection.project, position, (grants) =>
        grants.map((grant) => (ids.includes(grant.id) ? evolveLastingGrant(grant, fact)! : grant)),
      );
    }
  }

  async flush(): Promise<void> {
    const { sql, workspace } = this.unit;
    const rows = [...this.unwritten.values()].map(({ grant, position }) => {
      const [agent, project] = keyOf(grant.agent, grant.project).split('/');
      return {
        workspace,
        id: grant.id,
        agent,
        project,
        position,
        lapses_at: grant.lapsesAt,
        state: JSON.stringify(grant),
      };
    });
    if (rows.length === 0) return;
    this.unwritten.clear();
    await sql.deferred.query(
      `INSERT INTO gate.lasting_grants SELECT * FROM json_populate_recordset(NULL::gate.lasting_grants, $1)
       ON CONFLICT (workspace, id) DO UPDATE SET lapses_at = excluded.lapses_at, state = excluded.state`,
      [JSON.stringify(rows)],
    );
  }

  remember(): void {
    this.byProject.remember();
  }

  private async change(
    agent: string,
    project: string,
    position: number,
    next: (grants: LastingGrant[]) => LastingGrant[],
  ) {
    const before = await grantsIn(this.unit, agent, project);
    const after = next(before);
    this.byProject.put(keyOf(agent, project), after);
    for (const grant of after) {
      if (!before.includes(grant))
        this.unwritten.set(grant.id, { position, ...this.unwritten.get(grant.id), grant });
    }
  }

  private async drop(id: string): Promise<void> {
    await this.flush();
    await this.unit.sql.query('DELETE FROM gate.lasting_grants WHERE workspace = $1 AND id = $2', [
      this.unit.workspace,
      id,
    ]);
    this.byProject.forget();
  }
}

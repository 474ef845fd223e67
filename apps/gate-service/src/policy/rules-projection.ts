import type { Fact, WorkspaceRules } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Projection, type UnitOfWork, WorkingSet } from '../store';

export const RULES_TABLES = {
  AddWorkspaceRules1798000000140: `
    CREATE TABLE gate.workspace_rules (
      workspace text COLLATE "C" NOT NULL,
      version   integer NOT NULL,
      rules     text NOT NULL,
      PRIMARY KEY (workspace, version)
    );`,
};

const NEWEST = 'newest';
const NO_RULES: WorkspaceRules = { version: 0, rules: [], savedAt: null, savedBy: null };

export const expectWorkspaceRules = (unit: UnitOfWork) => void unit.of(RulesProjection).kept.expect(NEWEST);
export const workspaceRulesIn = async (unit: UnitOfWork) =>
  (await unit.of(RulesProjection).kept.get(NEWEST))!;

/** Each version of the workspace's rules. Every ruling reads the newest, so that is remembered, even when it is none. */
export class RulesProjection implements Projection {
  static readonly tables = ['workspace_rules'];
  readonly kept: WorkingSet<WorkspaceRules>;

  constructor(private readonly unit: UnitOfWork) {
    this.kept = new WorkingSet(unit, 'workspace rules', async () => {
      const newest = await readWorkspaceRules(unit.sql, unit.workspace);
      return [[NEWEST, () => newest]];
    });
  }

  load(): Promise<void> {
    return this.kept.load();
  }

  remember(): void {
    this.kept.remember();
  }

  apply({ type, time, data }: Fact): Promise<void> | void {
    if (type !== 'holdpoint.rules.saved.v1') return;
    return this.save({ version: data.version, rules: data.rules, savedAt: time, savedBy: data.by });
  }

  private async save(saved: WorkspaceRules): Promise<void> {
    await this.unit.sql.query('INSERT INTO gate.workspace_rules VALUES ($1, $2, $3)', [
      this.unit.workspace,
      saved.version,
      JSON.stringify(saved),
    ]);
    this.kept.forget();
  }
}

/** The newest version that is not after `version`. */
export async function readWorkspaceRules(sql: Sql, workspace: string, version?: number) {
  const [row] = await sql.query<{ rules: string }>(
    `SELECT rules FROM gate.workspace_rules
     WHERE workspace = $1 AND ($2::bigint IS NULL OR version <= $2) ORDER BY version DESC LIMIT 1`,
    [workspace, version],
  );
  return row ? (JSON.parse(row.rules) as WorkspaceRules) : NO_RULES;
}

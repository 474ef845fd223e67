import { Database } from '@holdpoint/database';
import { SYSTEM } from '@holdpoint/gate';
import { upgradePreset } from '@holdpoint/policy';
import { Logger } from '@holdpoint/service';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { agentStream, directoryIn } from '../directory';
import { Store, type UnitOfWork } from '../store';
import { versionOf } from './versions';

export const PRESET_TABLES = {
  AddLastingGrants1798000000040: `
    -- The policies that were in force before there were effects. One that is saved since is left as it was written.
    CREATE TABLE gate.older_policies AS SELECT workspace, agent, max(version) AS version FROM gate.policies GROUP BY 1, 2;`,
};

/** Gives an agent that still has the preset of 0.1.0 today's, once, as a logged version that ends no grant. */
@Injectable()
export class PresetUpgrade implements OnApplicationBootstrap {
  constructor(
    private readonly store: Store,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    for (const { workspace } of await this.database.query<{ workspace: string }>(
      'SELECT DISTINCT workspace FROM gate.older_policies',
    )) {
      await this.store
        .commit(workspace, upgrade)
        .catch((err: unknown) =>
          this.logger.warn({ workspace, err }, 'Presets are not upgraded yet; the next start tries again'),
        );
    }
  }
}

async function upgrade(unit: UnitOfWork): Promise<void> {
  const older = await unit.sql.query<{ agent: string; version: number }>(
    'DELETE FROM gate.older_policies WHERE workspace = $1 RETURNING agent, version',
    [unit.workspace],
  );
  for (const { agent: name, version } of older) {
    const agent = await directoryIn(unit).find('agent', name);
    const policy = agent?.policyVersion === version && upgradePreset(await versionOf(unit, name, version));
    if (!policy) continue;
    const data = { ...SYSTEM, agent: name, version: version + 1, policy, restoredFrom: null };
    await unit.record('holdpoint.policy.saved.v1', agent.id, data, agentStream(name));
  }
}

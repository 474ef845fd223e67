import type { Database } from '@holdpoint/database';
import { SYSTEM } from '@holdpoint/gate';
import { addAgent } from '../agents';
import { newPassword } from '../callers';
import { addPerson } from '../people';
import type { Store } from '../store';

export interface FirstTokens {
  adminToken: string;
  agentToken: string;
}

export const OPERATOR = { ...SYSTEM, via: 'operator' };

/**
 * Makes a workspace with the person `admin` and the agent `default`. Returns undefined if it exists. `keep` gets the
 * tokens before the commit, so that a crash cannot leave a workspace that nobody can sign in to.
 */
export async function createWorkspace(
  database: Database,
  store: Store,
  name: string,
  keep?: (tokens: FirstTokens) => Promise<void> | void,
): Promise<FirstTokens | undefined> {
  await database.query('INSERT INTO gate.workspaces (name, id_salt) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    name,
    newPassword(),
  ]);
  return store.commit(name, async (unit) => {
    if (unit.position > 0) return undefined;
    await unit.record('holdpoint.workspace.created.v1', name, OPERATOR);
    const admin = await addPerson(unit, OPERATOR, { name: 'admin', roles: ['admin'] });
    const agent = await addAgent(unit, OPERATOR, { name: 'default' }, admin.name);
    const tokens = { adminToken: admin.token, agentToken: agent.token };
    await keep?.(tokens);
    return tokens;
  });
}

// "Always in this project". Such a grant outlives its task, so it is folded by itself.
import type { Fact, LastingGrant, Me } from '@holdpoint/contracts';
import { secondsAfter } from './due';

const LAPSE_SECONDS = 30 * 24 * 3600;

/** The grants that a fact gives, uses or ends. Those that a ruling used may also be a task's. */
export function lastingGrantIdsIn(fact: Fact): string[] {
  if (fact.type === 'holdpoint.lasting-grant.given.v1') return [fact.data.grant.id];
  if (fact.type === 'holdpoint.lasting-grant.ended.v1') return [fact.data.grantId];
  if (fact.type === 'holdpoint.content.pruned.v1') return fact.data.usedGrants.map(({ id }) => id);
  return fact.type === 'holdpoint.gate.requested.v1' ? (fact.data.ruling.grantIds ?? []) : [];
}

/** Folds a fact that names the grant. Null before it is given and after it has ended. */
export function evolveLastingGrant(grant: LastingGrant | null, fact: Fact): LastingGrant | null {
  const lapsesAt = secondsAfter(fact.time, LAPSE_SECONDS);
  switch (fact.type) {
    case 'holdpoint.lasting-grant.given.v1':
      return { ...fact.data.grant, agent: fact.data.agent, uses: 0, lastUsedAt: null, lapsesAt };
    case 'holdpoint.gate.requested.v1':
      return grant && { ...grant, uses: grant.uses + 1, lastUsedAt: fact.time, lapsesAt };
    case 'holdpoint.content.pruned.v1': {
      const used = fact.data.usedGrants.find(({ id }) => id === grant?.id);
      return used ? { ...grant!, ...used, lapsesAt: secondsAfter(used.lastUsedAt, LAPSE_SECONDS) } : grant;
    }
    case 'holdpoint.lasting-grant.ended.v1':
      return null;
    default:
      return grant;
  }
}

/** Checked at each use, so no late or missing timer can keep a grant alive. */
export const isLive = ({ lapsesAt }: LastingGrant, now: string): boolean => now < lapsesAt;

/** Why this person may not give one for an agent with this owner, or null if they may. */
export const whyNoLastingGrant = (
  { name, roles }: Pick<Me, 'name' | 'roles'>,
  owner: string,
): string | null =>
  name === owner || roles.includes('admin')
    ? null
    : `Only the agent's owner, ${owner}, or an admin may allow this always. You can approve it once, or for the task.`;

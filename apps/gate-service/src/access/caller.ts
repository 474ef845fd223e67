import { type MaskPattern, type Me, ProblemError, type Role } from '@holdpoint/contracts';
import { type Origin, whyOutOfReach } from '@holdpoint/gate';

/** Whoever sent a request, with the settings of their workspace. */
export interface Caller extends Me {
  via: string;
  proof: { tokenId: string; session?: string } | { account: string; linkId: string };
  /** Its request needs any one of these, if there are any. */
  needsRole: readonly Role[];
  idSalt: string;
  patterns: MaskPattern[];
}

export const originOf = ({ type, id, name, via }: Pick<Caller, 'type' | 'id' | 'name' | 'via'>): Origin => ({
  by: { type, id, name },
  via,
});

export const meOf = ({ workspace, type, id, name, roles, agents, groups }: Me): Me => ({
  workspace,
  type,
  id,
  name,
  roles,
  agents,
  groups,
});

type Rights = Pick<Me, 'roles' | 'agents'>;

export const hasRole = ({ roles }: Rights, role: Role) =>
  roles.includes(role) || (role !== 'agent' && roles.includes('admin'));

/** Undefined where the caller has one of the roles. */
export function lackOfRole(caller: Caller, roles: readonly Role[]): ProblemError | undefined {
  if (roles.length === 0 || roles.some((role) => hasRole(caller, role))) return undefined;
  const remedy = roles.includes('agent') ? "Use an agent's token." : 'Use the token of a person who has it.';
  return new ProblemError(
    'forbidden',
    `This needs the role ${roles.join(' or ')}, and ${caller.name} has ${caller.roles.join(', ')}. ${remedy}`,
  );
}

/** The agents whose gates and tasks exist for the caller. Undefined is all of them. */
export function visibleAgents(caller: Rights): readonly string[] | undefined {
  return caller.agents === 'all' || hasRole(caller, 'auditor') ? undefined : caller.agents;
}

export const canSee = (caller: Rights, agent: string) => visibleAgents(caller)?.includes(agent) ?? true;

/** Undefined where the caller may act on this agent's gates and tasks. */
export function outOfReach({ agents, name }: Me, agent: string): ProblemError | undefined {
  if (agents === 'all' || agents.includes(agent)) return undefined;
  return new ProblemError('forbidden', whyOutOfReach(name, agents));
}

export function accessEnded({ via, proof }: { via: string; proof: object }): ProblemError {
  const remedy = via === 'web' ? 'Check that all of it was pasted' : 'Check HOLDPOINT_TOKEN';
  let detail = `The token is unknown, revoked or expired. ${remedy}, or ask an admin for a new one.`;
  if ('session' in proof) detail = 'The session has ended. Sign in again: `holdpoint open` prints a link.';
  if ('linkId' in proof)
    detail = 'This chat account is no longer linked. Run `holdpoint link` to link it again.';
  return new ProblemError('unauthenticated', detail);
}

export const tokenIdOf = ({ proof }: Pick<Caller, 'proof'>) =>
  'tokenId' in proof ? proof.tokenId : undefined;

export const notFound = (what: string) =>
  new ProblemError(
    'not_found',
    `There is no such ${what}, or none that this token may see. Check the name or id.`,
  );

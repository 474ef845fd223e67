import { type MaskPattern, type Me, ProblemError, type Role, type SignedIn } from '@holdpoint/contracts';
import { type Origin, whyOutOfReach } from '@holdpoint/gate';

/** What shows who someone is, without its secret. A session's stands for the one that was used to sign in. */
export interface Proof {
  workspace: string;
  method: string;
  id: string;
  standsFor?: Proof;
}

export const rootOf = (proof: Proof): Proof => (proof.standsFor ? rootOf(proof.standsFor) : proof);

/** Whoever sent a request, with the settings of their workspace. */
export interface Caller extends Me {
  via: string;
  proof: Proof;
  signedIn: SignedIn;
  /** Its request needs any one of these, if there are any. */
  needsRole: readonly Role[];
  expiresAt: string | null;
  idSalt: string;
  patterns: MaskPattern[];
}

export const originOf = ({ type, id, name, via }: Pick<Caller, 'type' | 'id' | 'name' | 'via'>): Origin => ({
  by: { type, id, name },
  via,
});

export function meOf({ workspace, type, id, name, roles, agents, email, groups, covers }: Me): Me {
  return { workspace, type, id, name, roles, agents, email, groups, covers };
}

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

export function inRole(caller: Caller, needsRole: readonly Role[]): Caller {
  const barred = lackOfRole(caller, needsRole);
  if (barred) throw barred;
  return { ...caller, needsRole };
}

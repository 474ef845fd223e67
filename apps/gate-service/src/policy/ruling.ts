import type {
  Agent,
  Ask,
  GateRequest,
  Inspection,
  PolicyVersion,
  Ruling,
  TaskRequest,
} from '@holdpoint/contracts';
import type { GateState, TaskState } from '@holdpoint/gate';
import { type Call, ruleOn, rulingChanged } from '@holdpoint/policy';
import type { UnitOfWork } from '../store';
import { policyIn } from './projection';

export async function policyOf(unit: UnitOfWork, agent: Agent, task?: TaskState): Promise<PolicyVersion> {
  const version = task?.pinnedPolicyVersion ?? agent.policyVersion;
  const policy = await policyIn(unit, agent.name, version);
  if (!policy)
    throw new Error(`Policy version ${version} of "${agent.name}" is missing. Run: holdpoint admin rebuild`);
  return policy;
}

type Asked = Pick<GateRequest, 'ask' | 'labels' | 'impacts' | 'delegation' | 'safetyHold'> & {
  task: TaskRequest;
};

/** What policy sees of a raw request. The agent's own labels win, and a task keeps what its first request said. */
export function callOf(
  agent: Agent,
  raw: Asked,
  masked: Asked,
  inspection: Inspection,
  task?: TaskState,
): Call {
  const { title, owner = agent.owner, unattended = false } = task ?? masked.task;
  return {
    ask: raw.ask,
    inspection,
    agent: agent.name,
    task: {
      key: raw.task.key,
      // A stored text is masked. Where this request says it again, its raw form is at hand.
      title: (title === masked.task.title ? raw.task.title : title) || null,
      owner: owner === masked.task.owner ? (raw.task.owner ?? owner) : owner,
      unattended,
      mode: task?.mode,
    },
    labels: { ...raw.labels, ...agent.labels },
    impacts: raw.impacts ?? [],
    delegation: raw.delegation ?? null,
    safetyHold: raw.safetyHold ?? null,
  };
}

/** Whether a claim must be refused because policy has become stricter on the raw call that it presents. */
export function isRuledStricter(
  gate: GateState,
  ask: Ask,
  agent: Agent,
  task: TaskState,
  policy: PolicyVersion,
): boolean {
  const { policyVersion, grant } = gate.internal.ruling;
  const isAsItWas =
    policy.version === policyVersion &&
    (!grant || task.grants.some(({ id }) => id === grant.id)) &&
    Object.entries(agent.labels).every(([name, value]) => gate.labels[name] === value);
  if (isAsItWas) return false;
  return isStricter(
    gate,
    ruleAgain({ ...gate, ask, labels: { ...gate.labels, ...agent.labels } }, task, policy),
  );
}

export const isStricter = (gate: GateState, ruling: Ruling): boolean =>
  ruling.outcome !== 'allow' && rulingChanged(gate.internal.ruling, ruling);

/** Rules on an open gate again. Only the grant that approved it counts, while it lives: a later one is no change. */
export function ruleAgain(gate: GateState, task: TaskState, policy: PolicyVersion): Ruling {
  const { ask, agent, labels, impacts, delegation, safetyHold, internal } = gate;
  const call = { ask, inspection: internal.inspection, agent, task, labels, impacts, delegation, safetyHold };
  const grants = task.grants.filter(({ id }) => id === internal.ruling.grant?.id);
  return ruleOn(call, policy, grants);
}

import type {
  Agent,
  GateRequest,
  Inspection,
  PolicyVersion,
  Ruling,
  TaskRequest,
} from '@holdpoint/contracts';
import type { GateState, TaskState } from '@holdpoint/gate';
import { type Call, ruleOn } from '@holdpoint/policy';
import type { Batch } from '../store/batch';

export async function policyOf(batch: Batch, agent: Agent, task?: TaskState): Promise<PolicyVersion> {
  const version = task?.pinnedPolicyVersion ?? agent.policyVersion;
  const policy = await batch.policy(agent.name, version);
  if (!policy)
    throw new Error(`Policy version ${version} of "${agent.name}" is missing. Run: holdpoint admin rebuild`);
  return policy;
}

/** What policy sees of a new request. The agent's own labels win, and a task keeps what its first request said. */
export function callOf(
  agent: Agent,
  request: Pick<GateRequest, 'ask' | 'labels' | 'impacts' | 'delegation' | 'safetyHold'> & {
    task: TaskRequest;
  },
  inspection: Inspection,
  task?: TaskState,
): Call {
  const { key, title = null, owner = agent.owner, unattended = false } = task ?? request.task;
  return {
    ask: request.ask,
    inspection,
    agent: agent.name,
    task: { key, title: title || null, owner, unattended, mode: task?.mode },
    labels: { ...request.labels, ...agent.labels },
    impacts: request.impacts ?? [],
    delegation: request.delegation ?? null,
    safetyHold: request.safetyHold ?? null,
  };
}

/** Rules on an open gate again. Only the grant that approved it counts, while it lives: a later one is no change. */
export function ruleAgain(gate: GateState, task: TaskState, policy: PolicyVersion): Ruling {
  const { ask, agent, labels, impacts, delegation, safetyHold, kept } = gate;

  const call = {
    ask,
    inspection: kept.inspection,
    agent,
    task,
    labels,
    impacts,
    delegation,
    safetyHold,
  };
  const grants = task.grants.filter(({ id }) => id === kept.ruling.grant?.id);
  return ruleOn(call, policy, grants);
}

import type { Agent, GateRequest, Inspection, PolicyVersion, TaskRequest } from '@holdpoint/contracts';
import type { GateState, TaskState } from '@holdpoint/gate';
import { type Call, ruleOn, rulingChanged } from '@holdpoint/policy';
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
    task: { key, title: title || null, owner, unattended },
    labels: { ...request.labels, ...agent.labels },
    impacts: request.impacts ?? [],
    delegation: request.delegation ?? null,
    safetyHold: request.safetyHold ?? null,
  };
}

/**
 * Whether `policy` rules otherwise on an open gate than it was ruled on. Only the grant that approved the gate counts,
 * while it lives: one that was given later must not look like a change.
 */
export function isRuledOtherwise(gate: GateState, task: TaskState, policy: PolicyVersion): boolean {
  const { ask, agent, labels, impacts, delegation, safetyHold, kept } = gate;
  const { key, title, owner, unattended } = task;
  const call = {
    ask,
    inspection: kept.inspection,
    agent,
    task: { key, title, owner, unattended },
    labels,
    impacts,
    delegation,
    safetyHold,
  };
  const grants = task.grants.filter(({ id }) => id === kept.ruling.grant?.id);
  return rulingChanged(kept.ruling, ruleOn(call, policy, grants));
}

import type { Agent, Ask, GateRequest, Grant, Inspection, Ruling, TaskRequest } from '@holdpoint/contracts';
import type { GateState, TaskState } from '@holdpoint/gate';
import {
  type Call,
  ownCheckIn,
  ruleOn,
  rulingChanged,
  totalsIn,
  type VersionedPolicy,
} from '@holdpoint/policy';
import { directoryIn, entryNamed } from '../directory';
import { taskIn } from '../gates';
import { liveGrants } from '../grants';
import type { UnitOfWork } from '../store';
import { policyIn } from './projection';
import { workspaceRulesIn } from './rules-projection';

/** With the workspace's rules. */
export async function policyOf(unit: UnitOfWork, agent: Agent, task?: TaskState): Promise<VersionedPolicy> {
  const version = task?.pinnedPolicyVersion ?? agent.policyVersion;
  const policy = await policyIn(unit, agent.name, version);
  if (!policy)
    throw new Error(`Policy version ${version} of "${agent.name}" is missing. Run: holdpoint admin rebuild`);
  return { ...policy, workspace: await workspaceRulesIn(unit) };
}

type Asked = Pick<GateRequest, 'ask' | 'labels' | 'impacts' | 'delegation' | 'safetyHold' | 'ownCheck'> & {
  task: TaskRequest;
};

/** What policy sees of a raw request. The agent's own labels win, and a task keeps what its first request said. */
export function callOf(
  agent: Agent,
  raw: Asked,
  masked: Asked,
  inspection: Inspection,
  now: string,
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
    now,
    ownCheck: raw.ownCheck,
  };
}

/** Whether a claim must be refused because policy has become stricter on the raw call that it presents. */
export async function isRuledStricter(unit: UnitOfWork, gate: GateState, ask: Ask): Promise<boolean> {
  const task = (await taskIn(unit, gate.task.id))!;
  const agent = await entryNamed(directoryIn(unit), 'agent', gate.agent);
  const policy = await policyOf(unit, agent, task);
  const isAsItWas =
    policy.version === gate.ruling.policyVersion &&
    (!policy.workspace?.rules.length || policy.workspace.version === gate.ruling.workspace?.version) &&
    (await grantsUsed(unit, gate, task)).length === grantIdsOf(gate).length &&
    Object.entries(agent.labels).every(([name, value]) => gate.labels[name] === value);
  if (isAsItWas) return false;
  return isStricter(
    gate,
    await ruleAgain(unit, { ...gate, ask, labels: { ...gate.labels, ...agent.labels } }, task, policy),
  );
}

export const isStricter = (gate: GateState, ruling: Ruling): boolean =>
  ruling.outcome !== 'allow' && rulingChanged(gate.internal.ruling, ruling);

/**
 * Rules on an open gate again, with the clock and the limits' totals as they were when it was asked. Only the grants
 * that approved it count, while they live: a later one is no change.
 */
export async function ruleAgain(
  unit: UnitOfWork,
  gate: GateState,
  task: TaskState,
  policy: VersionedPolicy,
): Promise<Ruling> {
  const { ask, agent, labels, impacts, delegation, safetyHold, internal } = gate;
  const call = { ask, inspection: internal.inspection, agent, task, labels, impacts, delegation, safetyHold };
  return ruleOn(
    { ...call, now: gate.requestedAt, ownCheck: ownCheckIn(gate.ruling) },
    policy,
    await grantsUsed(unit, gate, task),
    totalsIn(gate.ruling.limits),
  );
}

const grantIdsOf = ({ ruling }: GateState) => ruling.grantIds ?? (ruling.grant ? [ruling.grant.id] : []);

async function grantsUsed(unit: UnitOfWork, gate: GateState, task: TaskState): Promise<Grant[]> {
  const ids = grantIdsOf(gate);
  if (ids.length === 0) return [];
  const grants = [...task.grants, ...(await liveGrants(unit, gate.agent, gate.internal.inspection))];
  return grants.filter(({ id }) => ids.includes(id));
}

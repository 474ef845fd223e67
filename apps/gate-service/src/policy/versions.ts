import {
  type Agent,
  type AgentPolicy,
  invalidFields,
  type PolicyVersion,
  ProblemError,
  type Rule,
} from '@holdpoint/contracts';
import { type Origin, type Roster, type TaskState, whyUnmeetable } from '@holdpoint/gate';
import { checkPolicy, namesIn, rulesIn, rulingChanged, type VersionedPolicy } from '@holdpoint/policy';
import { agentStream, assertNamesExist, type Directory, directoryIn, entryNamed } from '../directory';
import { openGates, runCommand, taskIn, tasksWithOpenWork } from '../gates';
import type { UnitOfWork } from '../store';
import { assertCoordinatorsFit, assertNoRing } from './coordinators';
import { policyIn } from './projection';
import { workspaceRulesIn } from './rules-projection';
import { isStricter, policyOf, ruleAgain } from './ruling';

export async function versionOf(unit: UnitOfWork, agent: string, version: number): Promise<PolicyVersion> {
  const policy = await policyIn(unit, agent, version);
  if (!policy)
    throw new ProblemError(
      'invalid_request',
      `version ${version} does not exist. See: holdpoint policy history --agent ${agent}`,
    );
  return policy;
}

export function assertSound(policy: AgentPolicy): void {
  const errors = checkPolicy(policy);
  if (errors.length > 0) throw invalidFields(errors);
}

/** Why nobody could meet a rule, even once it has escalated. Null for one that any approver may decide alone. */
export function whyRuleIsStuck(
  roster: Roster,
  agent: string,
  { approvers, quorum = 1, escalate }: Rule,
): string | null {
  if (!approvers && quorum === 1) return null;
  return whyUnmeetable(roster, agent, {
    approvers: approvers ? [...approvers, ...(escalate?.to ?? [])] : null,
    quorum,
  });
}

export async function assertPeopleFit(
  directory: Directory,
  agent: string,
  policy: AgentPolicy,
): Promise<void> {
  await assertNamesExist(directory, ['person', 'group'], namesIn(policy));
  await assertCoordinatorsFit(directory, agent, policy);
  const roster = await directory.roster();
  const errors = rulesIn(policy).flatMap(({ part, index, rule }) => {
    const to = rule.escalate?.to;
    const checks = [
      { why: whyRuleIsStuck(roster, agent, rule), field: [(rule.quorum ?? 1) > 1 ? 'quorum' : 'approvers'] },
      { why: to && whyUnmeetable(roster, agent, { approvers: to, quorum: 1 }), field: ['escalate', 'to'] },
    ];
    return checks.flatMap(({ why, field }) => {
      const message = `cannot be met. ${why} Name others, or change their roles or agents`;
      return why ? { path: [part, 'rules', index, ...field], message } : [];
    });
  });
  if (errors.length > 0) throw invalidFields(errors);
}

/** Refuses a policy whose rules nobody could meet, and otherwise records it. */
export async function savePolicy(...save: Parameters<typeof recordPolicy>): Promise<PolicyVersion> {
  const [unit, , name, policy] = save;
  await assertPeopleFit(directoryIn(unit), name, policy);
  await assertNoRing(unit, name, policy);
  return recordPolicy(...save);
}

/** Saves the next version, ends its tasks' grants and withdraws the open gates whose ruling it changes. */
export async function recordPolicy(
  unit: UnitOfWork,
  origin: Origin,
  name: string,
  content: AgentPolicy & { source?: string },
  restoredFrom: number | null = null,
): Promise<PolicyVersion> {
  const { interactive, unattended, tools, claimWithinSeconds, ignoreDanger, terminal, source } = content;
  const policy = {
    interactive,
    unattended,
    tools,
    claimWithinSeconds,
    ignoreDanger,
    ...(terminal && { terminal }),
  };
  const { id, policyVersion } = await entryNamed(directoryIn(unit), 'agent', name);

  const version = policyVersion + 1;
  await unit.record(
    'holdpoint.policy.saved.v1',
    id,
    { ...origin, agent: name, version, policy, source, restoredFrom },
    agentStream(name),
  );
  const saved = await versionOf(unit, name, version);
  for (const taskId of await tasksWithOpenWork(unit, name)) {
    const task = (await taskIn(unit, taskId))!;
    const pinned = task.pinnedPolicyVersion;
    await applyPolicy(unit, origin, task, pinned === null ? saved : await versionOf(unit, name, pinned));
  }
  return saved;
}

/** A null version returns the task to the newest. */
export async function pinTask(
  unit: UnitOfWork,
  origin: Origin,
  task: TaskState,
  version: number | null,
): Promise<void> {
  const policy =
    version === null
      ? await policyOf(unit, await entryNamed(directoryIn(unit), 'agent', task.agent))
      : await versionOf(unit, task.agent, version);
  await applyPolicy(unit, origin, task, policy, version);
}

async function applyPolicy(
  unit: UnitOfWork,
  origin: Origin,
  task: TaskState,
  version: VersionedPolicy,
  pin?: number | null,
) {
  const policy = { ...version, workspace: await workspaceRulesIn(unit) };
  const withoutGrants = { ...task, grants: [] };
  const changedGateIds: string[] = [];
  for (const gate of await openGates(unit, task.id)) {
    const closesDialog =
      gate.terminal?.mayAnswer && gate.ruling.cause !== 'own_check' && !policy.terminal?.answers;
    if (
      closesDialog ||
      rulingChanged(gate.internal.ruling, await ruleAgain(unit, gate, withoutGrants, policy))
    )
      changedGateIds.push(gate.id);
  }
  if (changedGateIds.length === 0 && task.grants.length === 0 && pin === undefined) return;
  await runCommand(unit, task.id, { type: 'changePolicy', ...origin, changedGateIds, pin });
}

/**
 * Withdraws the open gates that are now ruled more strictly. `gone` are labels that the agent has lost: a gate does
 * not say which of its labels were the agent's, so its claim could not tell.
 */
export async function ruleOpenGatesAgain(
  unit: UnitOfWork,
  origin: Origin,
  agent: Agent,
  gone: string[] = [],
): Promise<void> {
  for (const taskId of await tasksWithOpenWork(unit, agent.name)) {
    const task = (await taskIn(unit, taskId))!;
    const policy = await policyOf(unit, agent, task);
    const changedGateIds: string[] = [];
    for (const gate of await openGates(unit, taskId)) {
      const labels = Object.fromEntries(Object.entries(gate.labels).filter(([name]) => !gone.includes(name)));
      const ruling = await ruleAgain(unit, { ...gate, labels }, task, policy);
      const closesDialog = gate.terminal?.mayAnswer && ruling.workspace?.rule;
      if (closesDialog || isStricter(gate, ruling)) changedGateIds.push(gate.id);
    }
    if (changedGateIds.length > 0)
      await runCommand(unit, taskId, { type: 'changePolicy', ...origin, changedGateIds });
  }
}

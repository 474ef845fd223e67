import {
  type Agent,
  type AgentPolicy,
  invalidFields,
  type PolicyVersion,
  ProblemError,
} from '@holdpoint/contracts';
import type { Origin, TaskState } from '@holdpoint/gate';
import { checkPolicy, namesIn, rulingChanged } from '@holdpoint/policy';
import { notFound } from '../access/caller';
import { assertNamesExist, assertQuorumReachable } from '../access/names';
import type { Batch } from '../store/batch';
import type { Directory } from '../store/directory';
import { agentStream } from '../store/ids';
import { isStricter, policyOf, ruleAgain } from './ruling';

export async function agentNamed(batch: Batch, name: string): Promise<Agent> {
  const agent = await batch.agent(name);
  if (!agent) throw notFound('agent');
  return agent;
}

export async function versionOf(batch: Batch, agent: string, version: number): Promise<PolicyVersion> {
  const policy = await batch.policy(agent, version);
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

export async function assertPeopleFit(directory: Directory, policy: AgentPolicy): Promise<void> {
  await assertNamesExist(directory, ['person', 'group'], namesIn(policy));
  for (const part of ['interactive', 'unattended'] as const) {
    for (const [index, { approvers, quorum }] of policy[part].rules.entries()) {
      if (approvers && quorum)
        await assertQuorumReachable(directory, approvers, quorum, [part, 'rules', index, 'quorum']);
    }
  }
}

/** Saves the next version, ends the agent's grants and withdraws the open gates whose ruling it changes. */
export async function savePolicy(
  batch: Batch,
  origin: Origin,
  name: string,
  { interactive, unattended, tools, claimWithinSeconds, ignoreDanger }: AgentPolicy,
  restoredFrom: number | null = null,
): Promise<PolicyVersion> {
  const policy = { interactive, unattended, tools, claimWithinSeconds, ignoreDanger };
  const { id, policyVersion } = await agentNamed(batch, name);
  await assertPeopleFit(batch.directory, policy);

  const version = policyVersion + 1;
  await batch.record(
    'holdpoint.policy.saved.v1',
    id,
    { ...origin, agent: name, version, policy, restoredFrom },
    agentStream(name),
  );
  const saved = await versionOf(batch, name, version);
  for (const taskId of await tasksWithOpenWork(batch, name)) {
    const task = (await batch.task(taskId))!;
    const pinned = task.pinnedPolicyVersion;
    await applyPolicy(batch, origin, task, pinned === null ? saved : await versionOf(batch, name, pinned));
  }
  return saved;
}

/** A null version returns the task to the newest. */
export async function pinTask(
  batch: Batch,
  origin: Origin,
  task: TaskState,
  version: number | null,
): Promise<void> {
  const policy =
    version === null
      ? await policyOf(batch, await agentNamed(batch, task.agent))
      : await versionOf(batch, task.agent, version);
  await applyPolicy(batch, origin, task, policy, version);
}

async function applyPolicy(
  batch: Batch,
  origin: Origin,
  task: TaskState,
  policy: PolicyVersion,
  pin?: number | null,
) {
  const withoutGrants = { ...task, grants: [] };
  const changed = (await batch.openGates(task.id)).filter((gate) =>
    rulingChanged(gate.kept.ruling, ruleAgain(gate, withoutGrants, policy)),
  );
  if (changed.length === 0 && task.grants.length === 0 && pin === undefined) return;
  await batch.run(task.id, {
    type: 'changePolicy',
    ...origin,
    changedGateIds: changed.map(({ id }) => id),
    pin,
  });
}

/** A gate does not say which of its labels were the agent's, so its claim could not tell that one has gone. */
export async function ruleWithoutLabels(
  batch: Batch,
  origin: Origin,
  agent: Agent,
  gone: string[],
): Promise<void> {
  if (gone.length === 0) return;
  for (const taskId of await tasksWithOpenWork(batch, agent.name)) {
    const task = (await batch.task(taskId))!;
    const policy = await policyOf(batch, agent, task);
    const changedGateIds = (await batch.openGates(taskId)).flatMap((gate) => {
      const labels = Object.fromEntries(Object.entries(gate.labels).filter(([name]) => !gone.includes(name)));
      return isStricter(gate, ruleAgain({ ...gate, labels }, task, policy)) ? gate.id : [];
    });
    if (changedGateIds.length > 0)
      await batch.run(taskId, { type: 'changePolicy', ...origin, changedGateIds });
  }
}

/** The agent's tasks that have an open gate or a grant. */
export async function tasksWithOpenWork(batch: Batch, agent: string): Promise<string[]> {
  await batch.flush();
  const rows = await batch.sql.query<{ id: string }>(
    `SELECT task AS id FROM gate.gates WHERE workspace = $1 AND agent = $2 AND is_open
     UNION SELECT id FROM gate.tasks WHERE workspace = $1 AND agent = $2 AND has_grants`,
    [batch.workspace, agent],
  );
  return rows.map(({ id }) => id);
}

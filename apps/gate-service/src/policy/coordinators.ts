// What the workspace's policies, taken together, say of coordinators.
import { type AgentPolicy, invalidFields } from '@holdpoint/contracts';
import type { GateState } from '@holdpoint/gate';
import { coordinatorsIn } from '@holdpoint/policy';
import { assertNamesExist, type Directory, directoryIn } from '../directory';
import type { UnitOfWork } from '../store';
import { isRuledStricter, policyOf } from './ruling';

export async function assertCoordinatorsFit(directory: Directory, agent: string, policy: AgentPolicy) {
  const named = coordinatorsIn(policy);
  const message = 'is the agent itself, which never decides its own calls; name the agent that hands it work';
  const errors = named.flatMap(({ name, path }) => (name === agent ? { path, message } : []));
  if (errors.length > 0) throw invalidFields(errors);
  await assertNamesExist(directory, ['agent'], named);
}

/** Two agents that decide for each other could hand a call back and forth, and so each approve its own. */
export async function assertNoRing(unit: UnitOfWork, agent: string, policy: AgentPolicy): Promise<void> {
  const cleared = new Set<string>();
  for (const { name, path } of coordinatorsIn(policy)) {
    if (!(await answersTo(unit, name, agent, cleared))) continue;
    const message = `is ${name}, whose own calls ${agent} may decide, directly or through others; remove one of those rules' coordinators`;
    throw invalidFields([{ path, message }]);
  }
}

/** Why policy, as it is now, keeps the gate's coordinator from it. */
export async function whyBarredByPolicy(unit: UnitOfWork, gate: GateState, coordinator: string) {
  if (await isRuledStricter(unit, gate, gate.ask)) return 'policy now rules otherwise on it';
  // A save refuses a ring, but a task may be pinned to an older version.
  return (await answersTo(unit, coordinator, gate.agent)) ? 'the two agents decide for each other' : null;
}

/** Whether `other` is a coordinator of the agent, or of one of its coordinators, and so on. */
async function answersTo(unit: UnitOfWork, name: string, other: string, seen = new Set<string>()) {
  if (name === other) return true;
  const agent = seen.has(name) ? undefined : await directoryIn(unit).find('agent', name);
  seen.add(name);
  if (!agent) return false;
  for (const above of coordinatorsIn(await policyOf(unit, agent)))
    if (await answersTo(unit, above.name, other, seen)) return true;
  return false;
}

// Agents, their policies, and the rules that come before those.
import {
  type Agent,
  type AgentEntry,
  AgentPolicy,
  invalidFields,
  type PolicyVersion,
  type Rule,
} from '@holdpoint/contracts';
import { namesIn, namesInRule, policyOfEntry, rulesIn } from '@holdpoint/policy';
import { changeAgent, createAgent, removeAgent } from '../agents';
import { assertNamesExist, directoryIn } from '../directory';
import {
  assertCoordinatorsFit,
  assertNoRing,
  policyOf,
  recordPolicy,
  whyRuleIsStuck,
  workspaceRulesIn,
} from '../policy';
import type { UnitOfWork } from '../store';
import { type Applying, at, isSame, notIn } from './applying';

export const stateOfAgent = async (unit: UnitOfWork, agent: Agent) => ({
  owner: agent.owner,
  labels: agent.labels,
  policy: AgentPolicy.parse(await policyOf(unit, agent)),
});

export async function pruneAgents(run: Applying, entries: AgentEntry[]): Promise<void> {
  const { unit, origin } = run;
  for (const agent of notIn(entries, await directoryIn(unit).all('agent'))) {
    const { name } = agent;
    if (!run.prunes({ kind: 'agent', name }, await stateOfAgent(unit, agent))) continue;
    // The broker has no part in this transaction.
    if (await directoryIn(unit).find('nats-user', name)) {
      const message = `leaves out ${name}, which has a NATS user. First run: holdpoint agents nats-user ${name} --revoke`;
      throw invalidFields([{ path: ['agents'], message }]);
    }
    await removeAgent(unit, origin, name);
  }
}

/** A person may be limited to an agent whose policy names them, so new agents come first, and policies last. */
export async function addAgents({ unit, origin }: Applying, entries: AgentEntry[]): Promise<void> {
  const known = new Set((await directoryIn(unit).all('agent')).map(({ name }) => name));
  for (const [index, { name, labels, owner }] of entries.entries()) {
    if (!known.has(name))
      await at(['agents', index], () => createAgent(unit, origin, { name, labels }, owner));
  }
}

export async function applyAgents(run: Applying, entries: AgentEntry[]): Promise<void> {
  const { unit, origin } = run;
  const agents = new Map((await directoryIn(unit).all('agent')).map((agent) => [agent.name, agent]));
  const saved = new Map<number, PolicyVersion>();
  for (const [index, entry] of entries.entries()) {
    const agent = agents.get(entry.name)!;
    const { name, owner = agent.owner, labels = {} } = entry;
    const before = agent.policyVersion > 0 ? await stateOfAgent(unit, agent) : null;
    const keepsPolicy = before && !entry.policy && !entry.preset;
    const policy = keepsPolicy ? before.policy : AgentPolicy.parse(policyOfEntry(entry));
    if (!run.differs({ kind: 'agent', name }, before, { owner, labels, policy })) continue;

    await at(['agents', index], async () => {
      const isNewOwner = owner !== before?.owner;
      if (isNewOwner)
        await assertNamesExist(directoryIn(unit), ['person'], [{ name: owner, path: ['owner'] }]);
      if (before && (isNewOwner || !isSame(before.labels, labels)))
        await changeAgent(unit, origin, name, { labels, owner: isNewOwner ? owner : undefined });
    });
    // A new version ends the agent's grants, which a change of owner should not.
    if (before && isSame(before.policy, policy)) continue;
    await at(['agents', index, 'policy'], async () => {
      await assertNamesExist(directoryIn(unit), ['person', 'group'], namesIn(policy));
      await assertCoordinatorsFit(directoryIn(unit), name, policy);
    });
    saved.set(index, await recordPolicy(unit, origin, name, policy));
  }
  // Only now, so that one file can swap a coordinator and its delegate.
  for (const [index, policy] of saved)
    await at(['agents', index, 'policy'], () => assertNoRing(unit, policy.agent, policy));
}

/** Resolves to whether they have changed. */
export async function applyRules(run: Applying, rules: Rule[]): Promise<boolean> {
  const { unit, origin } = run;
  const saved = await workspaceRulesIn(unit);
  if (!run.differs({ kind: 'rules', name: unit.workspace }, { rules: saved.rules }, { rules })) return false;
  const names = rules.flatMap((rule, index) => namesInRule(rule, 'rules', index));
  await assertNamesExist(directoryIn(unit), ['person', 'group'], names);
  await unit.record('holdpoint.rules.saved.v1', unit.workspace, {
    ...origin,
    version: saved.version + 1,
    rules,
  });
  return true;
}

/**
 * What would leave gates stuck, or cards with nobody to go to. None is refused: a group that company sign-in fills
 * is empty until its people first come, and a leaver's removal must not wait for the rules that name them.
 */
export async function* weakSpots(unit: UnitOfWork): AsyncGenerator<string> {
  const roster = await directoryIn(unit).roster();
  const agents = await directoryIn(unit).all('agent');
  for (const [index, rule] of (await workspaceRulesIn(unit)).rules.entries()) {
    // It may be meant for only some of them.
    const whys = agents.map(({ name }) => whyRuleIsStuck(roster, name, rule));
    if (whys.length > 0 && whys.every(Boolean)) yield `Workspace rule ${index + 1} cannot be met. ${whys[0]}`;
  }
  for (const agent of agents) {
    if (!roster.people.some(({ name }) => name === agent.owner))
      yield `The owner of the agent ${agent.name}, ${agent.owner}, has left, so its cards go to the admins.`;
    for (const { part, index, rule } of rulesIn(await policyOf(unit, agent))) {
      const why = whyRuleIsStuck(roster, agent.name, rule);
      if (why) yield `Rule ${index + 1} of the ${part} policy of ${agent.name} cannot be met. ${why}`;
    }
  }
}

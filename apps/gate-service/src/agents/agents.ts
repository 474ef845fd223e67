import type { Agent, AgentChange, NewAgent, WithToken } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { initialPolicy } from '@holdpoint/policy';
import { agentStream, assertNameFree, assertNamesExist, directoryIn, entryNamed } from '../directory';
import { runCommand, tasksWithOpenWork } from '../gates';
import { endGrants } from '../grants';
import { dropFromLimits } from '../people';
import { ruleOpenGatesAgain, savePolicy } from '../policy';
import { randomId, type UnitOfWork } from '../store';
import { issueToken, revokeTokensOf } from '../tokens';

/** Adds an agent with no token. The same commit must save its first policy. */
export async function createAgent(
  unit: UnitOfWork,
  origin: Origin,
  { name, labels = {} }: NewAgent,
  owner = origin.by.name,
): Promise<Omit<Agent, 'policyVersion'>> {
  await assertNameFree(directoryIn(unit), name, ['agent']);
  const agent = { id: randomId(), name, labels, owner, createdAt: unit.now };
  await unit.record('holdpoint.agent.added.v1', agent.id, { ...origin, agent }, agentStream(name));
  return agent;
}

export async function addAgent(
  unit: UnitOfWork,
  origin: Origin,
  request: NewAgent,
  owner?: string,
): Promise<WithToken<Agent>> {
  const { name, preset } = request;
  const agent = await createAgent(unit, origin, request, owner);
  const { version } = await savePolicy(unit, origin, name, initialPolicy(preset));
  const { token } = await issueToken(unit, origin, { holder: { type: 'agent', name } });
  return { ...agent, policyVersion: version, token };
}

export async function changeAgent(
  unit: UnitOfWork,
  origin: Origin,
  name: string,
  change: AgentChange,
): Promise<Agent> {
  const agent = await entryNamed(directoryIn(unit), 'agent', name);
  const { labels = agent.labels, owner = agent.owner } = change;
  if (change.owner) await assertNamesExist(directoryIn(unit), ['person'], [{ name: owner, path: ['owner'] }]);
  await unit.record(
    'holdpoint.agent.changed.v1',
    agent.id,
    { ...origin, name, labels, owner },
    agentStream(name),
  );
  const gone = Object.keys(agent.labels).filter((label) => !Object.hasOwn(labels, label));
  if (gone.length > 0) await ruleOpenGatesAgain(unit, origin, agent, gone);
  return { ...agent, labels, owner };
}

export async function removeAgent(unit: UnitOfWork, origin: Origin, name: string): Promise<void> {
  const agent = await entryNamed(directoryIn(unit), 'agent', name);
  await revokeTokensOf(unit, origin, { type: 'agent', name });
  for (const taskId of await tasksWithOpenWork(unit, name)) {
    await runCommand(unit, taskId, { type: 'end', ...origin, note: 'The agent was removed.' });
  }
  await endGrants(unit, origin, 'agent_removed', { agents: [name] });
  await dropFromLimits(unit, origin, name);
  await unit.record('holdpoint.agent.removed.v1', agent.id, { ...origin, name }, agentStream(name));
}

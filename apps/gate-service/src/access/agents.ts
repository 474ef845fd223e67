import type { Agent, AgentChange, NewAgent, WithToken } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { initialPolicy } from '@holdpoint/policy';
import { agentNamed, ruleWithoutLabels, savePolicy, tasksWithOpenWork } from '../policy/versions';
import type { Batch } from '../store/batch';
import { agentStream, randomId } from '../store/ids';
import { assertNameFree, assertNamesExist } from './names';
import { dropFromLimits } from './people';
import { issueToken, revokeTokensOf } from './tokens';

export async function addAgent(
  batch: Batch,
  origin: Origin,
  request: NewAgent,
  owner = origin.by.name,
): Promise<WithToken<Agent>> {
  const { name, labels = {}, preset } = request;
  await assertNameFree(batch.directory, name, ['agent']);
  const agent = { id: randomId(), name, labels, owner, createdAt: batch.now };
  await batch.record('holdpoint.agent.added.v1', agent.id, { ...origin, agent }, agentStream(name));
  const { version } = await savePolicy(batch, origin, name, initialPolicy(preset));
  const { token } = await issueToken(batch, origin, { holder: { type: 'agent', name } });
  return { ...agent, policyVersion: version, token };
}

export async function changeAgent(
  batch: Batch,
  origin: Origin,
  name: string,
  change: AgentChange,
): Promise<Agent> {
  const agent = await agentNamed(batch, name);
  const { labels = agent.labels, owner = agent.owner } = change;
  if (change.owner) await assertNamesExist(batch.directory, ['person'], [{ name: owner, path: ['owner'] }]);
  await batch.record(
    'holdpoint.agent.changed.v1',
    agent.id,
    { ...origin, name, labels, owner },
    agentStream(name),
  );
  const gone = Object.keys(agent.labels).filter((label) => !Object.hasOwn(labels, label));
  await ruleWithoutLabels(batch, origin, agent, gone);
  return { ...agent, labels, owner };
}

export async function removeAgent(batch: Batch, origin: Origin, name: string): Promise<void> {
  const agent = await agentNamed(batch, name);
  await revokeTokensOf(batch, origin, { type: 'agent', name });
  for (const taskId of await tasksWithOpenWork(batch, name)) {
    await batch.run(taskId, { type: 'end', ...origin, note: 'The agent was removed.' });
  }
  await dropFromLimits(batch, origin, name);
  await batch.record('holdpoint.agent.removed.v1', agent.id, { ...origin, name }, agentStream(name));
}

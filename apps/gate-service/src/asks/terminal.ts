import type { Agent, AgentPolicy, Ruling } from '@holdpoint/contracts';
import { approversOf, isKnownAs, type OpenGate } from '@holdpoint/gate';
import type { Call } from '@holdpoint/policy';
import { directoryIn } from '../directory';
import type { UnitOfWork } from '../store';

/** Whoever sits at the terminal is taken for the agent's owner, so the gate must be theirs and theirs to decide. */
export async function terminalOf(
  unit: UnitOfWork,
  agent: Agent,
  { task }: Call,
  { terminal: policy }: AgentPolicy,
  { outcome, terms }: Ruling,
): Promise<OpenGate['terminal']> {
  if (!policy) return undefined;
  const deciders =
    outcome === 'manual' ? approversOf(await directoryIn(unit).roster(), agent.name, terms.approvers) : [];
  const isOwnersToDecide = deciders.some(
    (each) => isKnownAs(each, agent.owner) && isKnownAs(each, task.owner),
  );
  return { policy, isOwnersToDecide };
}

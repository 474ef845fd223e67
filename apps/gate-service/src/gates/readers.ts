// Who may read a gate: whoever sees its agent, and its coordinator, who sees nothing else of that agent.
import type { Gate, GateQuery } from '@holdpoint/contracts';
import { type Caller, canSee, visibleAgents } from '../callers';
import type { Conditions } from '../store';

export const sees = (caller: Caller, { agent }: Gate) => canSee(caller, agent);

export const coordinates = ({ type, name }: Caller, { approval }: Gate) =>
  type === 'agent' && approval.coordinator === name;

export const mayRead = (caller: Caller, gate: Gate) => sees(caller, gate) || coordinates(caller, gate);

/**
 * By a task's key or a call id a runner seeks its own gate, and another agent may have used the same. A search would
 * tell a coordinator of text that it is not shown.
 */
export function onlyReadable(where: Conditions, caller: Caller, { taskKey, callId, q }: GateQuery): void {
  if (caller.type === 'agent' && (taskKey ?? callId ?? q) === undefined)
    where.and('(agent = ? OR coordinator = ?)', caller.name);
  else where.and('agent = ANY(?)', visibleAgents(caller));
}

/** What a coordinator watches while it waits for a gate. No id has a slash. */
export const workFor = (coordinator: string) => `coordinator/${coordinator}`;

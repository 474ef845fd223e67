// Derived from the runner's raw keys, so a repeated request lands on the same stream with no look-up, and two keys
// that look alike once masked stay apart.
import { deriveId } from '../store';

export const taskIdOf = (salt: string, agent: string, key: string) => deriveId(salt, 'task', agent, key);
export const gateIdOf = (salt: string, taskId: string, callId: string) =>
  deriveId(salt, 'gate', taskId, callId);

export const gateStream = (id: string) => `gate-${id}`;
export const taskStream = (id: string) => `task-${id}`;
export const cardsStream = (gateId: string) => `cards-${gateId}`;

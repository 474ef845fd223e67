// Derived from the runner's raw keys, so a repeated request lands on the same stream with no look-up, and two keys
// that look alike once masked stay apart.
import type { Caller } from '../callers';
import { deriveId } from '../store';

export const taskIdOf = (salt: string, agent: string, key: string) => deriveId(salt, 'task', agent, key);
export const gateIdOf = (salt: string, taskId: string, callId: string) =>
  deriveId(salt, 'gate', taskId, callId);

/** Finds a task by its key as it is stored or, for its own agent, as it was sent before it was masked. */
export const HAS_KEY = '(key = (?::text[])[1] OR id = (?::text[])[2])';
export const formsOfKey = ({ type, idSalt, name }: Caller, key: string | undefined) =>
  key === undefined ? undefined : type === 'agent' ? [key, taskIdOf(idSalt, name, key)] : [key];

export const gateStream = (id: string) => `gate-${id}`;
export const gateIdOfStream = (stream: string) => stream.slice(gateStream('').length);
export const taskStream = (id: string) => `task-${id}`;
export const cardsStream = (gateId: string) => `cards-${gateId}`;

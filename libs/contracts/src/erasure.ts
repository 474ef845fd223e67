// What is left of an erased task.
import { z } from 'zod';
import { Actor, Via } from './fields';

export const TaskErasure = z.object({
  taskId: z.string().describe('An HMAC of the agent and the key, so that key cannot be used again'),
  agent: z.string(),
  gateCount: z.int().describe('The gates that went with it. Each has an erasure of its own.'),
  positions: z.array(z.string()).describe("The task's own events, which are now tombstones"),
  grantIds: z.array(z.string()).describe('The lasting grants that were given in it. All have ended.'),
  reason: z.string(),
  by: Actor,
  via: Via,
});
export type TaskErasure = z.infer<typeof TaskErasure>;

/** The events whose `positions` have become tombstones. */
const ERASURES = ['holdpoint.content.erased.v1', 'holdpoint.task.erased.v1'] as const;

export const isErasure = <E extends { type: string }>(
  event: E,
): event is E & { type: (typeof ERASURES)[number] } => ERASURES.some((type) => type === event.type);

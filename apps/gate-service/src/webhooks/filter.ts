import {
  EVENTS,
  type FieldError,
  invalidFields,
  matchesEventType,
  type NewWebhook,
} from '@holdpoint/contracts';
import type { Directory } from '../directory';

/** A misspelt filter would match nothing, and nobody would be told. */
export async function assertFilterFits(
  directory: Directory,
  { agents = [], types = [] }: NewWebhook,
): Promise<void> {
  const known = await directory.all('agent', agents);
  const errors: FieldError[] = [];
  for (const [index, agent] of agents.entries()) {
    if (!known.some(({ name }) => name === agent))
      errors.push({ path: ['agents', index], message: 'names no agent; see `holdpoint agents list`' });
  }
  for (const [index, pattern] of types.entries()) {
    if (Object.keys(EVENTS).some((type) => matchesEventType(pattern, type))) continue;
    const message = 'matches no event; give a type such as holdpoint.turn.ready.v1 or holdpoint.gate.*';
    errors.push({ path: ['types', index], message });
  }
  if (errors.length > 0) throw invalidFields(errors);
}

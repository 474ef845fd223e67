import type { Gate, Place } from '@holdpoint/contracts';

/** Whether an approval stands in for the agent's own checks. */
export function silences({ decision, terminal, effects = [] }: Gate, isPlanFromTerminal: boolean): boolean {
  if (decision?.by.type === 'person') return true;
  const changes = (where: Place) =>
    effects.some(({ kind, place }) => place === where && (kind === 'write' || kind === 'delete'));
  // Policy cannot tell its own notes from another project's or another agent's, which those will obey. It can.
  if (changes('agent')) return false;
  return !terminal?.keepChecks && !(isPlanFromTerminal && changes('project'));
}

// How gates that waited in the inbox have ended, for the rows that they leave behind.
import type { Gate, GateStatus, LoggedEvent } from '@holdpoint/client';
import type { TerminalAnswer } from '@holdpoint/contracts';

const MOST_ENDINGS = 10_000;

const endings = new Map<string, Pick<Gate, 'status' | 'withdrawal'> & { answer?: TerminalAnswer }>();

export function noteEnding({ type, subject, data }: LoggedEvent, status: GateStatus): void {
  const before = endings.get(subject);
  const withdrawal = type === 'holdpoint.gate.withdrawn.v1' ? data.withdrawal : (before?.withdrawal ?? null);
  endings.set(subject, { ...before, status, withdrawal });
  if (endings.size > MOST_ENDINGS) endings.delete(endings.keys().next().value!);
}

/** An answer at the agent's terminal is reported after the ending, sometimes long after. False if no row is affected. */
export function noteAnswer(gateId: string, answer: TerminalAnswer): boolean {
  const ending = endings.get(gateId);
  if (ending) ending.answer = answer;
  return ending !== undefined;
}

/** A gate that was read while it waited, with its ending. Undefined if that was missed. */
export function asEnded(gate: Gate): Gate | undefined {
  const ending = endings.get(gate.id);
  if (!ending) return undefined;
  const { status, withdrawal, answer = null } = ending;
  return { ...gate, status, withdrawal, terminal: gate.terminal && { ...gate.terminal, answer } };
}

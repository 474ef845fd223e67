import type { Gate, GateStatus, Kind } from '@holdpoint/client';
import { askSummary, atTerminal, type Line } from '@holdpoint/console';
import type { Tone } from '../ui/parts';

export const KINDS: Record<Kind, string> = {
  tool: 'Tool call',
  question: 'Question',
  visual: 'Visual sign-off',
  model_change: 'Model change',
  plan: 'Plan review',
  workflow: 'Workflow step',
};

export const STATUSES: Record<GateStatus, [name: string, tone: Tone]> = {
  pending: ['Pending', 'warning'],
  approved: ['Approved', 'good'],
  claimed: ['Claimed', 'good'],
  rejected: ['Rejected', 'bad'],
  expired: ['Expired', 'plain'],
  withdrawn: ['Withdrawn', 'plain'],
};

export function statusOf(gate: Gate): [name: string, tone: Tone] {
  const answered = atTerminal(gate);
  if (!answered) return STATUSES[gate.status];
  if (answered.isLate) return [`${STATUSES[gate.status][0]} too late`, 'bad'];
  return answered.answer.verdict === 'approve'
    ? ['Yes at the terminal', 'good']
    : ['No at the terminal', 'bad'];
}

export const areStuck = (gates: number): string =>
  gates === 1 ? '1 gate is stuck' : `${gates.toLocaleString()} gates are stuck`;

const SUMMARY_COLUMNS = 100;
// An ask may be a megabyte, and its row is drawn many times.
const summaries = new WeakMap<Gate['ask'], Line>();

export function summaryOf({ ask }: Pick<Gate, 'ask'>): Line {
  const shown = ask.kind === 'plan' ? { ...ask, text: titleOf(ask.text) } : ask;
  const summary = summaries.get(ask) ?? askSummary(shown, SUMMARY_COLUMNS);
  summaries.set(ask, summary);
  return summary;
}

const titleOf = (plan: string) => /[^\s#].*/.exec(plan)?.[0] ?? plan;

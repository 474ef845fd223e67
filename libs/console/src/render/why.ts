import type { DelegationReceipt, Gate, LoggedEvent, Task } from '@holdpoint/contracts';
import { styled } from '../text/escape';
import { BAR, field, fieldOf, indented } from '../text/layout';
import { bad, count, faint, idOf, joined, type Line, line, strong, warning } from '../text/line';
import { askSummary } from './ask';
import { delegateWaits, receiptLines } from './delegation';
import { eventLines } from './event';
import { endingLines, waitingLines } from './fate';
import { configLines } from './restart';
import { textField } from './value';
import { scopeOf } from './grants';
import { ago, byWhom } from './words';

export interface Why {
  task: Task;
  /** Gates that are pending, approved and not claimed, or claimed with no outcome. Oldest first. */
  open: Gate[];
  /** Of the gates that were delegated from it: those that wait, and the latest others. Oldest first. */
  delegations: DelegationReceipt[];
  /** What went wrong, oldest first, each with its gate where that was found. */
  failures: { event: LoggedEvent; gate: Gate | null }[];
  /** There is older history that was not searched. */
  isCut: boolean;
}

export function isFailure({ type, data }: LoggedEvent): boolean {
  if (type === 'holdpoint.gate.decided.v1') return data.decision.verdict === 'reject';
  if (type === 'holdpoint.gate.completed.v1') return data.outcome.result === 'failed';
  if (type === 'holdpoint.gate.withdrawn.v1') return data.withdrawal.reason !== 'answered_at_terminal';
  if (type === 'holdpoint.gate.answered-at-terminal.v1')
    return data.answer.verdict === 'reject' || data.answer.outcome?.result === 'failed';
  if (type === 'holdpoint.gate.reviewed.v1') return data.review.verdict === 'none';
  if (type === 'holdpoint.card.reported.v1') return data.delivery.status === 'failed';
  return ['holdpoint.gate.expired.v1', 'holdpoint.decision.refused.v1', 'holdpoint.task.stopped.v1'].includes(
    type,
  );
}

function stateOf({ task, open, delegations }: Why, now: Date): Line {
  const { restart } = task;
  if (restart && restart.agent !== task.agent)
    return line(`Handed to agent ${restart.agent}, as task `, idOf({ id: restart.taskId }), '.');
  if (task.stop)
    return line(
      bad('Stopped'),
      ` ${byWhom(task.stop)}, `,
      ago(task.stop.at, now),
      '. It cannot ask until it is restarted.',
    );
  if (task.status === 'ended') return line('Ended. It waits for nothing.');
  const pending = open.filter(({ status }) => status === 'pending').length;
  if (pending > 0) return warning(`Waiting for a decision on ${count(pending, 'gate')}.`);
  if (task.haltedBy) return line(bad('Halted'), ' by a safety hold. It cannot resume, so restart it.');
  const delegated = delegations.filter(({ status }) => status === 'pending').length;
  if (delegated > 0) return warning(`Its delegates wait for a decision on ${count(delegated, 'gate')}.`);
  return line(
    open.length > 0 ? "No decision is needed. The next step is its runner's." : 'It waits for nothing.',
  );
}

export function whyLines(why: Why, now: Date): Line[] {
  const { task, open, delegations, failures } = why;
  const about = [
    ...fieldOf('Key', [line([BAR], task.key)]),
    ...textField('Title', task.title),
    ...field('State', stateOf(why, now), delegateWaits(open)),
    ...textField('', task.stop?.note),
    ...field('Owner', line(task.owner, task.unattended && faint(' (unattended)'))),
    ...configLines(task.config),
    ...field(
      'Grants',
      ...task.grants.map(({ scope, by }) => line(scopeOf(scope), faint(` (from ${by.name})`))),
    ),
    ...field('Policy', task.pinnedPolicyVersion !== null && `pinned to version ${task.pinnedPolicyVersion}`),
  ];
  const gates = open.flatMap((gate) => [
    [],
    line(strong('Gate '), idOf(gate), ' ', askSummary(gate.ask)),
    ...indented(
      gate.status === 'pending'
        ? [...field('Ruling', gate.ruling.reason), ...waitingLines(gate, now)]
        : endingLines(gate, now),
    ),
  ]);
  const failed = failures.flatMap(({ event, gate }) => [
    ...eventLines(event),
    ...indented(gate ? [askSummary(gate.ask)] : [], 10),
  ]);
  return [
    joined([line(strong('Task '), styled('id', task.id)), `agent ${task.agent}`, task.status], faint(' · ')),
    ...indented(about),
    ...gates,
    ...(delegations.length > 0
      ? [[], strong('Delegated work'), ...indented(delegations.flatMap(receiptLines))]
      : []),
    [],
    ...(failed.length > 0
      ? [strong('What failed on the way'), ...indented(failed)]
      : [faint('Nothing failed on the way.')]),
    ...(why.isCut ? [warning('Older events are not shown.')] : []),
  ];
}

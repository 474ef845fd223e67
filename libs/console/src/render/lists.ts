import type { Gate, Task } from '@holdpoint/contracts';
import type { Filter } from '../grammar/command';
import { cut, indented, table } from '../text/layout';
import { bad, count, faint, good, idOf, joined, type Line, line, strong, warning } from '../text/line';
import { askSummary } from './ask';
import { since, taskName, until } from './words';

const SECTIONS = [
  { filter: 'tool', heading: 'Tool approvals' },
  { filter: 'workflow', heading: 'Workflow approvals' },
] as const;

export const isIn = (filter: Filter, { kind }: Gate): boolean =>
  filter === 'all' || (filter === 'workflow') === (kind === 'workflow');

/** In the margin before the ask, where the agent's text cannot imitate or displace them. */
function marksOf({ risk, safetyHold, awaiting, approval }: Gate): Line {
  return joined(
    [
      risk.level === 'danger' && bad('danger'),
      risk.level === 'read_only' && good('reads only'),
      safetyHold && bad(safetyHold.enforcement === 'soft' ? 'still running' : 'safety hold'),
      awaiting === 'model' && faint('in review'),
      approval.quorum > 1 && warning(`${approval.votes.length}/${approval.quorum} votes`),
    ],
    ', ',
  );
}

export function approvalsLines(gates: Gate[], filter: Filter, now: Date): Line[] {
  const hasMarks = gates.some((gate) => marksOf(gate).length > 0);
  const headings = ['ID', 'WAITED', 'EXPIRES', 'AGENT', 'TASK', ...(hasMarks ? ['NOTE'] : []), 'ASK'];
  const rowOf = (gate: Gate) => [
    idOf(gate),
    since(gate.requestedAt, now),
    gate.deadline ? `in ${until(gate.deadline, now)}` : faint('holds'),
    gate.agent,
    taskName(gate.task, 24),
    ...(hasMarks ? [marksOf(gate)] : []),
    askSummary(gate.ask),
  ];
  return SECTIONS.filter((section) => filter === 'all' || filter === section.filter).flatMap(
    (section, index) => {
      const rows = gates.filter((gate) => isIn(section.filter, gate)).map(rowOf);
      return [
        ...(index > 0 ? [[]] : []),
        line(strong(section.heading), faint(` (${rows.length})`)),
        ...indented(rows.length > 0 ? table(headings, rows) : [faint('Nothing is waiting.')]),
      ];
    },
  );
}

export const pendingIn = (task: Task): number =>
  task.turn?.gates.filter(({ status }) => status === 'pending').length ?? 0;

export function tasksLines(tasks: Task[], now: Date): Line[] {
  if (tasks.length === 0) return [faint('No task is live.')];
  const stateOf = (task: Task) => {
    if (task.status === 'stopped') return bad('stopped');
    return pendingIn(task) > 0 ? warning(`waits on ${count(pendingIn(task), 'gate')}`) : good('active');
  };
  const rows = tasks.map((task) => [
    idOf(task),
    stateOf(task),
    task.agent,
    cut(line(task.owner), 20),
    `${since(task.updatedAt, now)} ago`,
    cut(line(task.key), 30),
    cut(line(task.title), 40),
  ]);
  return indented(table(['ID', 'STATE', 'AGENT', 'OWNER', 'UPDATED', 'KEY', 'TITLE'], rows), 0);
}

/** Goes under a list that stops short. */
export const moreLine = (shown: number): Line =>
  warning(`Only the newest ${shown} are listed. There are more.`);

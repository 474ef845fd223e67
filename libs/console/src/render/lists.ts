import type { Gate, Task } from '@holdpoint/contracts';
import type { Filter } from '../grammar/command';
import { cut, indented, margin, padded, table, widthOf } from '../text/layout';
import { bad, count, faint, good, idOf, joined, type Line, line, strong, warning } from '../text/line';
import { askSummary } from './ask';
import { since, taskName, until } from './words';

const ID_COLUMNS = 10;
const SECTIONS = [
  { filter: 'tool', heading: 'Tool approvals' },
  { filter: 'workflow', heading: 'Workflow approvals' },
] as const;

export const isIn = (filter: Filter, { kind, stuck }: Gate): boolean =>
  filter === 'stuck' ? stuck !== null : filter === 'all' || (filter === 'workflow') === (kind === 'workflow');

/** What it asks, and under that the facts. The agent's own text comes last, where it cannot imitate them. */
function entryOf(gate: Gate, now: Date): Line[] {
  const { risk, safetyHold, awaiting, approval, deadline } = gate;
  const facts = [
    gate.stuck && bad('STUCK'),
    risk.level === 'danger' && bad('DANGER'),
    risk.level === 'read_only' && good('reads only'),
    safetyHold && bad(safetyHold.enforcement === 'soft' ? 'STILL RUNNING' : 'safety hold'),
    awaiting === 'model' && faint('with a reviewing model'),
    approval.quorum > 1 && warning(`${approval.votes.length} of ${approval.quorum} approvals`),
    faint(`waited ${since(gate.requestedAt, now)}`),
    faint(deadline ? `expires in ${until(deadline, now)}` : 'holds'),
    line(faint(`${gate.agent}: `), taskName(gate.task)),
  ];
  return [
    line(margin(padded(idOf(gate), ID_COLUMNS)), askSummary(gate.ask, 100)),
    ...indented([joined(facts, faint(' · ')), ...(gate.stuck ? [warning(gate.stuck)] : [])], ID_COLUMNS),
  ];
}

export function approvalsLines(gates: Gate[], filter: Filter, now: Date): Line[] {
  const sections =
    filter === 'stuck'
      ? [{ filter, heading: 'Stuck gates' }]
      : SECTIONS.filter((section) => filter === 'all' || filter === section.filter);
  return sections.flatMap((section, index) => {
    const listed = gates.filter((gate) => isIn(section.filter, gate));
    return [
      ...(index > 0 ? [[]] : []),
      line(strong(section.heading), faint(` (${listed.length})`)),
      ...indented(
        listed.length > 0
          ? listed.flatMap((gate) => entryOf(gate, now))
          : [faint(`Nothing is ${filter === 'stuck' ? 'stuck' : 'waiting'}.`)],
      ),
    ];
  });
}

const pendingIn = (task: Task): number =>
  task.turn?.gates.filter(({ status }) => status === 'pending').length ?? 0;

export function tasksLines(tasks: Task[], now: Date, columns = Infinity): Line[] {
  if (tasks.length === 0) return [faint('No task is live.')];
  const stateOf = (task: Task) => {
    if (task.status === 'stopped') return bad('stopped');
    return pendingIn(task) > 0 ? warning(`waits on ${count(pendingIn(task), 'gate')}`) : good('active');
  };
  const rows = tasks.map((task) => [
    idOf(task),
    stateOf(task),
    task.agent,
    `${since(task.updatedAt, now)} ago`,
    cut(line(task.key), 30),
    cut(line(task.title), 40),
  ]);
  const lines = table(['ID', 'STATE', 'AGENT', 'UPDATED', 'KEY', 'TITLE'], rows);
  if (lines.every((row) => widthOf(row) <= columns)) return lines;
  // The rows of a table run together when they wrap.
  return rows.flatMap(([id, state, agent, updated, key, title]) => [
    line(margin(padded(line(id), ID_COLUMNS)), joined([state, updated], faint(' · '))),
    ...indented(
      [line(agent, faint(': '), key), line(title)].filter(({ length }) => length > 0),
      ID_COLUMNS,
    ),
  ]);
}

/** Goes under a list that stops short. */
export const moreLine = (shown: number): Line =>
  warning(`Only the newest ${shown} are listed. There are more.`);

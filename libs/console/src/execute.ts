import type { DecisionRequest, Gate, Holdpoint, LoggedEvent, Task } from '@holdpoint/client';
import type { Verdict } from '@holdpoint/contracts';
import { decide, maskedLine } from './decide';
import { parseAnswers } from './grammar/answers';
import type { Command, Filter } from './grammar/command';
import { parseSuggestion } from './grammar/suggest';
import { assertOneGate } from './held';
import { wasTaskNoteMasked } from './masked-note';
import { gateLines } from './render/gate';
import { approvalsLines, isIn, moreLine, tasksLines } from './render/lists';
import { isFailure, type Why, whyLines } from './render/why';
import { byWhom, namedTask } from './render/words';
import { resolveGate, resolveTask } from './resolve';
import { restart } from './restart';
import { indented, quoted } from './text/layout';
import { bad, good, type Line, line } from './text/line';

const MOST_LISTED = 500;
const MOST_FAILURES = 20;
const MOST_RECEIPTS = 20;

/** The same result for a program and for a person. */
export interface Result {
  data: unknown;
  lines: Line[];
}

/** Runs any command but `follow`, which is a session. `columns` is the room that its reader has. */
export async function execute(
  client: Holdpoint,
  command: Exclude<Command, { name: 'follow' }>,
  columns = Infinity,
): Promise<Result> {
  switch (command.name) {
    case 'approvals':
      return approvals(client, command.filter);
    case 'approve':
    case 'reject':
      return verdictOn(client, command);
    case 'show': {
      const gate = await resolveGate(client, command.gate);
      return { data: gate, lines: gateLines(gate, new Date()) };
    }
    case 'tasks':
      return tasks(client, columns);
    case 'why':
      return why(client, await resolveTask(client, command.task));
    case 'intervene':
      return intervene(client, await resolveTask(client, command.task), command.message);
    case 'stop':
      return stop(client, await resolveTask(client, command.task), command.note);
    case 'restart':
      return restart(client, await resolveTask(client, command.task), command.note, command.extras);
  }
}

async function approvals(client: Holdpoint, filter: Filter): Promise<Result> {
  const gates: Gate[] = [];
  let hasMore = false;
  const kind = filter === 'workflow' ? filter : undefined;
  const stuck = filter === 'stuck' || undefined;
  for await (const gate of client.listGates({ status: 'pending', kind, stuck, limit: MOST_LISTED })) {
    if (!isIn(filter, gate)) continue;
    if ((hasMore = gates.length === MOST_LISTED)) break;
    gates.push(gate);
  }
  const lines = approvalsLines(gates.toReversed(), filter, new Date());
  return { data: { items: gates, hasMore }, lines: hasMore ? [...lines, moreLine(gates.length)] : lines };
}

type VerdictCommand = Extract<Command, { name: Verdict }>;

export function requestOf({ name, note, extras = {} }: VerdictCommand, gate: Gate): DecisionRequest {
  const { grant, mode, answers, suggest } = extras;
  return {
    verdict: name,
    note,
    grant,
    mode,
    answers: answers && parseAnswers(answers, gate),
    suggest: suggest && parseSuggestion(suggest, gate),
  };
}

async function verdictOn(client: Holdpoint, command: VerdictCommand): Promise<Result> {
  const [before, me] = await Promise.all([resolveGate(client, command.gate), client.getMe()]);
  await assertOneGate(client, command.note);
  const request = requestOf(command, before);
  const { gate, effect, lines } = await decide(client, me, before, request);
  return { data: { ...gate, effect }, lines };
}

async function tasks(client: Holdpoint, columns: number): Promise<Result> {
  const pages = await Promise.all(
    (['active', 'stopped'] as const).map((status) => client.listTasks({ status, limit: MOST_LISTED })),
  );
  const live = pages.flatMap(({ items }) => items).sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  const items = live.slice(0, MOST_LISTED);
  const hasMore = live.length > MOST_LISTED || pages.some(({ nextCursor }) => nextCursor);
  const lines = tasksLines(items.toReversed(), new Date(), columns);
  return { data: { items, hasMore }, lines: hasMore ? [...lines, moreLine(items.length)] : lines };
}

async function why(client: Holdpoint, task: Task): Promise<Result> {
  const [events, recent, pending, latest, waiting] = await Promise.all([
    client.listTaskEvents(task.id, { limit: MOST_LISTED }),
    client.listGates({ taskId: task.id, limit: MOST_LISTED }),
    client.listGates({ taskId: task.id, status: 'pending', limit: MOST_LISTED }),
    client.listDelegations(task.id, { limit: MOST_RECEIPTS }),
    client.listDelegations(task.id, { status: 'pending', limit: MOST_LISTED }),
  ]);
  const receipts = new Map([...latest.items, ...waiting.items].map((receipt) => [receipt.gateId, receipt]));
  const withRunner = recent.items.filter(
    ({ status, claimable, claim }) => (status === 'approved' && claimable) || (claim && !claim.outcome),
  );
  const failed = events.items.filter(isFailure);
  const withGate = (event: LoggedEvent) => ({
    event,
    gate: recent.items.find(({ id }) => id === event.subject) ?? null,
  });
  const data: Why = {
    task,
    open: [...pending.items, ...withRunner].reverse(),
    delegations: [...receipts.values()].reverse(),
    failures: failed.slice(0, MOST_FAILURES).reverse().map(withGate),
    isCut: events.nextCursor !== null || failed.length > MOST_FAILURES || latest.nextCursor !== null,
  };
  return { data, lines: whyLines(data, new Date()) };
}

async function intervene(client: Holdpoint, task: Task, text: string): Promise<Result> {
  const message = await client.sendMessage(task.id, { text });
  const lines = [
    line(good('Sent'), ' to ', namedTask(task), task.status !== 'active' && `, which is ${task.status}`),
  ];
  if (message.masked) lines.push(...indented(quoted(message.text)), maskedLine('message'));
  return { data: message, lines };
}

async function stop(client: Holdpoint, before: Task, note?: string): Promise<Result> {
  const task = await client.stopTask(before.id, { note });
  if (before.stop || !task.stop) {
    const state = before.stop ? `was already stopped ${byWhom(before.stop)}` : `has ${task.status}`;
    return { data: task, lines: [line('Nothing changed: ', namedTask(task), ` ${state}.`)] };
  }
  const lines = [
    line(
      bad('Stopped'),
      ' ',
      namedTask(task),
      '. Its open gates are withdrawn, and it cannot ask until it is restarted.',
    ),
  ];
  if (wasTaskNoteMasked(task, note)) lines.push(maskedLine('note'));
  return { data: task, lines };
}

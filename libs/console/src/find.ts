// What `holdpoint search` and `holdpoint admin erase` do.
import type { Holdpoint } from '@holdpoint/client';
import { misuse } from './errors';
import type { Result } from './execute';
import { askSummary } from './render/ask';
import { since, taskName } from './render/words';
import { resolveGate, resolveTask } from './resolve';
import { indented, table } from './text/layout';
import { count, faint, good, idOf, type Line, line, SHOWN_ID_LENGTH, strong, warning } from './text/line';

export const SEARCH_RULES =
  'A search finds words by their start, and needs them all in one gate or message. What was masked or erased cannot be found.';

export async function search(
  client: Holdpoint,
  filter: { q: string; agent?: string; limit?: number },
): Promise<Result> {
  const [tasks, gates] = await Promise.all([client.listTasks(filter), client.listGates(filter)]);
  const ago = (time: string) => `${since(time, new Date())} ago`;
  const section = (name: string, { items, nextCursor }: typeof tasks | typeof gates, rows: Line[]) => [
    line(strong(name), faint(` (${items.length})`)),
    ...indented(items.length > 0 ? rows : []),
    ...(nextCursor ? indented([warning('There are more. Add a word, or raise --limit.')]) : []),
  ];
  const ofTasks = tasks.items.map((task) => [
    idOf(task),
    task.status,
    ago(task.startedAt),
    task.agent,
    taskName(task),
  ]);
  const ofGates = gates.items.map((gate) => [
    ...[idOf(gate), gate.status, ago(gate.requestedAt)],
    ...[idOf(gate.task), askSummary(gate.ask, 80)],
  ]);
  const lines = [
    ...section('Tasks', tasks, table(['ID', 'STATE', 'STARTED', 'AGENT', 'TASK'], ofTasks)),
    [],
    ...section('Gates', gates, table(['ID', 'STATUS', 'ASKED', 'TASK', 'ASK'], ofGates)),
  ];
  const isFound = ofTasks.length + ofGates.length > 0;
  return {
    data: { tasks, gates },
    lines: isFound ? lines : [line('Nothing matches. ', faint(SEARCH_RULES))],
  };
}

const tooShort = (or = '') =>
  misuse(`An erasure cannot be undone, so give at least ${SHOWN_ID_LENGTH} characters of the id${or}.`);

const erased = (what: Line, remains: string): Line[] => [line(good('Erased'), ' ', what, `. ${remains}`)];

export async function eraseGate(client: Holdpoint, typed: string, reason: string): Promise<Result> {
  if (typed.length < SHOWN_ID_LENGTH) throw tooShort();
  const gate = await resolveGate(client, typed);
  const data = await client.eraseGate(gate.id, { reason });
  const remains = `The log keeps only the hashes of its ${count(data.positions.length, 'event')}.`;
  return { data, lines: erased(line(idOf(gate)), remains) };
}

export async function eraseTask(client: Holdpoint, typed: string, reason: string): Promise<Result> {
  const task = await resolveTask(client, typed);
  if (typed.length < SHOWN_ID_LENGTH && typed !== task.key) throw tooShort(", or the task's whole key");
  const data = await client.eraseTask(task.id, { reason });
  const what = line('task ', idOf(task), `, with ${count(data.gateCount, 'gate')}`);
  const grants = data.grantIds.length > 0 ? 'The grants that were given in it have ended. ' : '';
  return { data, lines: erased(what, `${grants}Its key cannot be used again.`) };
}

import {
  askSummary,
  everyTaskIn,
  faint,
  field,
  idOf,
  line,
  moment,
  numeral,
  type Result,
  scopeOf,
  standing,
  strong,
  table,
  taskName,
  theOnly,
} from '@holdpoint/console';
import { type LoggedEvent, PRUNING } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { gateView, isLive } from '@holdpoint/gate';
import { eventsOf, type Log } from '../log';
import { Snapshot } from './snapshot';
import { gateAfter, storyLines } from './story';

const MOST_CANDIDATES = 6;

async function* eventsUntil(log: Log, until?: string, holding?: string): AsyncGenerator<LoggedEvent> {
  for await (const event of eventsOf(log, holding)) {
    if (until !== undefined && event.time > until) return;
    yield event;
  }
}

function gateOf({ type, subject, data }: LoggedEvent): string | undefined {
  if (type === 'holdpoint.decision.refused.v1') return data.gateId;
  return /^holdpoint\.(gate|card|content)\./.test(type) ? subject : undefined;
}

/** The story of the one gate whose id starts with `typed`. */
export async function replayGate(log: Log, typed: string, until?: string): Promise<Result> {
  const prefix = typed.toLowerCase();
  const stories = new Map<string, LoggedEvent[]>();
  let pruned: { id: string; time: string; archive: string | null } | undefined;
  for await (const event of eventsUntil(log, until, `"${prefix}`)) {
    if (event.type === PRUNING) {
      const id = event.data.gateIds.find((each) => each.startsWith(prefix));
      if (prefix && id) pruned = { id, time: event.time, archive: event.data.archive };
      continue;
    }
    const id = gateOf(event);
    if (!prefix || !id?.startsWith(prefix)) continue;
    // A refused attempt may name a gate that never was, so it starts no story.
    if (!stories.has(id) && event.subject === id && stories.size < MOST_CANDIDATES) stories.set(id, []);
    stories.get(id)?.push(event);
  }
  if (pruned && stories.size === 0) {
    const rest = pruned.archive
      ? `Give --archive the folder that has ${pruned.archive}.`
      : 'No archive was made.';
    throw new CliError('notFound', `Gate ${pruned.id} was pruned at ${moment(pruned.time)}. ${rest}`);
  }
  const matches = [...stories].map(([id, events]) => ({ id, events }));
  const { events } = theOnly('gate', typed, matches, (match) => moment(match.events[0]!.time));
  const gate = gateAfter(events);
  return { data: { gate: gate ? gateView(gate) : null, events }, lines: storyLines(events) };
}

/** How things stood at a moment, by default the log's last. */
export async function replayMoment(log: Log, until?: string): Promise<Result> {
  const snapshot = new Snapshot();
  for await (const event of eventsUntil(log, until)) snapshot.apply(event);
  const { last, ended } = snapshot;
  if (!last) throw new CliError('notFound', 'The log has no event as early as that.');

  const at = until ?? last.time;
  const openGates = [...snapshot.openGates.values()].map(gateView);
  const people = [...snapshot.people.values()];
  const agents = [...snapshot.agents].map(([name, policyVersion]) => ({ name, policyVersion }));
  const tasks = [...snapshot.tasks.values()];
  const stoppedTasks = tasks.flatMap(({ id, key, title, stop }) => (stop ? { id, key, title, stop } : []));
  const grants = tasks.flatMap(({ id, grants }) => grants.map((grant) => ({ ...grant, taskId: id })));
  const lastingGrants = [...snapshot.lastingGrants.values()].filter((grant) => isLive(grant, at));
  const counts = Object.entries({ open: openGates.length, ...ended });
  const rows = openGates.map((gate) => [idOf(gate), gate.agent, standing(gate), askSummary(gate.ask)]);

  return {
    data: {
      at,
      position: last.position,
      people,
      agents,
      ended,
      openGates,
      stoppedTasks,
      grants,
      lastingGrants,
    },
    lines: [
      line(strong(`At ${moment(at)}`), faint(` (position ${last.position})`)),
      ...field(
        'People',
        ...people.map(
          ({ name, roles, suspended }) => `${name}: ${suspended ? 'suspended' : roles.join(', ')}`,
        ),
      ),
      ...field(
        'Agents',
        ...agents.map(({ name, policyVersion }) => `${name}: policy version ${policyVersion}`),
      ),
      ...field(
        'Stopped',
        ...stoppedTasks.map((task) => line(idOf(task), ' ', taskName(task), `, by ${task.stop.by.name}`)),
      ),
      ...field(
        'Grants',
        ...grants.map(({ scope, by, taskId }) =>
          line(scopeOf(scope), `, from ${by.name}, in task `, idOf({ id: taskId })),
        ),
        ...lastingGrants.map(({ scope, by, agent, project }) =>
          line(scopeOf(scope), `, from ${by.name}, `, everyTaskIn(agent, project)),
        ),
      ),
      ...field('Gates', counts.map(([status, count]) => `${numeral(count)} ${status}`).join(', ')),
      ...(rows.length > 0 ? [[], ...table(['OPEN GATE', 'AGENT', 'STANDING', 'ASK'], rows)] : []),
    ],
  };
}

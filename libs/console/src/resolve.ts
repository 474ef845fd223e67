// From what a person typed to one gate or task. Settled gates and ended tasks count as matches too:
// otherwise a prefix that was meant for a gate that has just expired could decide another one.
import type { Gate, Holdpoint, Task } from '@holdpoint/client';
import { CommandError } from './errors';
import { SHOWN_ID_LENGTH } from './text/line';

const MOST_SHOWN = 5;
const ID_PREFIX = /^[a-z0-9]{1,64}$/i;

/** The one match, or an error that lists the candidates. */
export function theOnly<T extends { id: string }>(
  noun: string,
  typed: string,
  matches: T[],
  describe: (match: T) => string,
): T {
  const [first, second] = matches;
  if (!first) throw new CommandError('not_found', `No ${noun} matches "${typed}".`);
  if (!second) return first;
  const shown = matches.slice(0, MOST_SHOWN).map((match) => `${match.id} (${describe(match)})`);
  const more = matches.length > MOST_SHOWN ? ', and others' : '';
  throw new CommandError(
    'ambiguous',
    `"${typed}" matches more than one ${noun}, so nothing was done. Give more of the id: ${shown.join(', ')}${more}.`,
  );
}

export async function resolveGate(client: Holdpoint, typed: string): Promise<Gate> {
  const filter = { idPrefix: typed.toLowerCase(), limit: MOST_SHOWN + 1 };
  const matches = ID_PREFIX.test(typed) ? (await client.listGates(filter)).items : [];
  return theOnly('gate', typed, matches, (gate) => `${gate.kind}, ${gate.status}`);
}

const describeTask = (task: Task) => `${task.agent}, ${task.status}`;

/** By a prefix of its id, or by its whole key. */
export async function resolveTask(client: Holdpoint, typed: string): Promise<Task> {
  const limit = MOST_SHOWN + 1;
  const [byId, byKey] = await Promise.all([
    ID_PREFIX.test(typed) ? client.listTasks({ idPrefix: typed.toLowerCase(), limit }) : null,
    typed ? client.listTasks({ key: typed, limit }) : null,
  ]);
  // An agent chooses its keys, so a key must not be able to make another task's whole id ambiguous.
  const exact = byId?.items.find(({ id }) => id === typed.toLowerCase());
  // Short keys would collide with some id for ever. None that is short can pass for an id as we print it.
  const keyWins = typed.length < SHOWN_ID_LENGTH && byKey !== null && byKey.items.length > 0;
  if (keyWins) return theOnly('task', typed, byKey.items, describeTask);
  const matches = new Map([...(byId?.items ?? []), ...(byKey?.items ?? [])].map((task) => [task.id, task]));
  return exact ?? theOnly('task', typed, [...matches.values()], describeTask);
}

import { bad, count, faint, good, line, moment, table, warning } from '@holdpoint/console';
import {
  type Operator,
  type ParkedEventKey,
  type ParkedFilter,
  retryParked,
} from '@holdpoint/installation/admin';
import type { Command } from 'commander';
import { CliError, outputOf } from '../frame';
import { operate } from './operate';

interface ParkedOptions {
  workspace?: string;
  service?: string;
  all?: true;
  wait: number;
}

const KEY_HEADINGS = ['WORKSPACE', 'SERVICE', 'POSITION'];
const LOOKS = { handled: good, failed: bad, waiting: warning };
const cellsOf = ({ workspace, service, position }: ParkedEventKey) => [workspace, service, String(position)];
const NONE = faint('Nothing is parked.');

export async function list(position: number | undefined, command: Command): Promise<void> {
  const { workspace, service } = command.opts<ParkedOptions>();
  const items = await operate(command, ({ parked }) => parked.list({ workspace, service, position }));
  const rows = items.map((item) => [
    ...cellsOf(item),
    item.type ?? '-',
    moment(item.parkedAt),
    line(String(item.retries), item.isRetrying && warning(' +1 waiting')),
    item.reason,
  ]);
  const headings = [...KEY_HEADINGS, 'EVENT', 'PARKED', 'RETRIES', 'REASON'];
  outputOf(command).result({ items }, rows.length > 0 ? table(headings, rows) : [NONE]);
}

export async function retry(position: number | undefined, command: Command): Promise<void> {
  const items = await withChosen(command, position, (operator, filter) =>
    retryParked(operator, filter, command.opts<ParkedOptions>().wait * 1000),
  );
  const rows = items.map((item) => [...cellsOf(item), LOOKS[item.result](item.result), item.reason]);
  outputOf(command).result(
    { items },
    rows.length > 0 ? table([...KEY_HEADINGS, 'RESULT', 'REASON'], rows) : [NONE],
  );

  const failed = items.filter(({ result }) => result === 'failed');
  const waiting = items.filter(({ result }) => result === 'waiting');
  if (failed.length > 0)
    throw new CliError(
      'invalid',
      `${count(failed.length, 'event')} failed again. Mend the cause, or dismiss.`,
    );
  if (waiting.length > 0) {
    const services = [...new Set(waiting.map(({ service }) => service))].join(', ');
    throw new CliError(
      'tryAgain',
      `No answer yet. The retry stays queued, and happens once these are running: gate-service, ${services}.`,
    );
  }
}

export async function dismiss(position: number | undefined, command: Command): Promise<void> {
  const items = await withChosen(command, position, ({ parked }, filter) => parked.dismiss(filter));
  outputOf(command).result({ items }, [line(`Dismissed ${count(items.length, 'event')}.`)]);
}

function withChosen<T>(
  command: Command,
  position: number | undefined,
  work: (operator: Operator, filter: ParkedFilter) => Promise<T>,
): Promise<T> {
  const { workspace, service, all } = command.opts<ParkedOptions>();
  if ((position === undefined) === !all)
    throw new CliError('usage', "Give either an event's position or --all.");
  const filter = { workspace, service, position };
  return operate(command, async (operator) => {
    if (!all) requireOneEvent(await operator.parked.list(filter));
    return work(operator, filter);
  });
}

/** Several services may have parked it. */
function requireOneEvent(matches: ParkedEventKey[]): void {
  const workspaces = [...new Set(matches.map(({ workspace }) => workspace))];
  if (workspaces.length === 0)
    throw new CliError('notFound', 'No such event is parked. List them with: holdpoint admin parked');
  if (workspaces.length > 1)
    throw new CliError('usage', `That position is parked in ${workspaces.join(' and ')}. Add --workspace.`);
}

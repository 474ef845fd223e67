import {
  amount,
  faint,
  type Line,
  line,
  moment,
  numeral,
  type Result,
  strong,
  warning,
} from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import { KEPT, type Operator, type Pruned } from '@holdpoint/gate-service';
import type { Progress } from '@holdpoint/history';

interface Options {
  before: string;
  archive?: string;
  workspace?: string;
  dryRun?: boolean;
  shrink?: boolean;
}

/** `holdpoint admin prune`. */
export async function prune(operator: Operator, options: Options, meter: Progress): Promise<Result> {
  const { before, archive, workspace, dryRun = false, shrink = false } = options;
  // As from a variable that is not set. Neither may be taken for an option that was left out.
  if (archive === '' || workspace === '')
    throw new CliError(
      'usage',
      `--${archive === '' ? 'archive' : 'workspace'} is empty. Nothing was pruned.`,
    );
  const progress = (position: number, last: number) => meter.show(position, 'events read', last);
  const items: Pruned[] = [];
  for (const name of workspace ? [workspace] : (await operator.workspaces()).map((each) => each.name))
    items.push(await operator.prune(name, { before, archive, dryRun, progress }).finally(() => meter.end()));

  const hasPruned = !dryRun && items.some(({ events }) => events > 0);
  if (hasPruned || (shrink && !dryRun)) await operator.reclaimSpace(shrink);
  return {
    data: { items, dryRun, archive: archive ?? null },
    lines: [
      ...items.flatMap((pruned) => linesOf(pruned, dryRun)),
      ...(hasPruned && archive ? [line(`Their events are in ${archive}.`)] : []),
      ...(hasPruned && !shrink
        ? [faint('New events will fill the space. To give it to the file system, run this with --shrink.')]
        : []),
    ],
  };
}

function linesOf(
  { workspace, before, tasks, gates, events, kept, heldBack }: Pruned,
  dryRun: boolean,
): Line[] {
  const what = `${amount(tasks, 'task')}, ${amount(gates, 'gate')} and ${amount(events, 'event')}`;
  const done = events === 0 ? 'nothing to prune' : `${dryRun ? 'would prune' : 'pruned'} ${what}`;
  return [
    line(strong(workspace), `: ${done} from before ${moment(before)}.`),
    ...Object.entries(kept).map(([why, count]) =>
      line(`  Kept ${numeral(count)} ${KEPT[why as keyof typeof KEPT]}`),
    ),
    ...(heldBack ? [warning(`  Held back: ${heldBack}`)] : []),
  ];
}

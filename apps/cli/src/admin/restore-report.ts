import { amount, code, type Line, line, strong, warning } from '@holdpoint/console';
import type { Carried, WayIn } from '@holdpoint/gate-service';
import type { Command } from 'commander';
import { outputOf } from '../frame';

interface Workspace {
  name: string;
  events: number;
  gatesWithdrawn: number;
  grantsEnded: number;
  /** Null where the database had no later record of it. */
  carried: Carried[] | null;
  wayIn: WayIn | null;
}

export interface Restored {
  /** Null if the database was restored by other means. */
  takenAt: string | null;
  leftOut: string[];
  workspaces: Workspace[];
  /** The size of each log that the database had. */
  before: Map<string, number>;
  aboutKeys: string[];
}

export function showRestored(
  command: Command,
  restored: Restored,
  credentialsFile: string | undefined,
): void {
  const { takenAt, workspaces } = restored;
  const warnings = warningsOf(restored);
  outputOf(command).result({ takenAt, workspaces, credentialsFile: credentialsFile ?? null, warnings }, [
    line(takenAt ? `Restored the backup of ${takenAt}.` : 'Recorded the restore.'),
    ...workspaces.flatMap(linesOf),
    ...(credentialsFile ? [line(`New tokens are in ${credentialsFile}.`)] : []),
    [],
    ...warnings.map((text) => warning(text)),
    [],
    line(
      'Now start the services. They make the streams again, and sign under a new origin: tell your auditors.',
    ),
  ]);
}

function linesOf({ name, events, gatesWithdrawn, grantsEnded, carried, wayIn }: Workspace): Line[] {
  return [
    line(
      '  ',
      strong(name),
      `  ${amount(events, 'event')} kept, ${amount(gatesWithdrawn, 'open gate')} withdrawn, ${amount(grantsEnded, 'grant')} ended`,
    ),
    ...(carried ?? []).map(({ kind, name, change }) =>
      line(`    Carried forward: ${kind} ${name} ${change}`),
    ),
    ...(wayIn
      ? [
          line(`    No admin had a token left. Here is one for ${wayIn.person}, shown this once:`),
          line('    ', code(wayIn.token)),
        ]
      : []),
  ];
}

function warningsOf({ takenAt, leftOut, workspaces, before, aboutKeys }: Restored): string[] {
  const gone = [...before.keys()].filter((name) => !workspaces.some((each) => each.name === name));
  // A log that is shorter than the backup's, as a standby's may be, knows nothing of what came after it.
  const unknown = workspaces
    .filter(({ name, events, carried }) => !carried || (carried.length === 0 && before.get(name)! < events))
    .map(({ name }) => name);
  return [
    `Whatever was added or saved after ${takenAt ?? 'the point of recovery'} is undone: stopped tasks may ask, and policies and masking patterns are as they were.`,
    unknown.length > 0 &&
      `The database had no later record of ${unknown.join(', ')}, so no removal could be carried forward. Revoked tokens work again; ` +
        'removed people, roles, agents, chat links and webhooks are back; erased gates can be read. Do those again before agents connect.',
    gone.length > 0 && `The backup did not have these workspaces, and they are gone: ${gone.join(', ')}.`,
    leftOut.length > 0 && `No migration makes these tables, so they were left out: ${leftOut.join(', ')}.`,
    ...aboutKeys,
  ].filter((text) => text !== false);
}

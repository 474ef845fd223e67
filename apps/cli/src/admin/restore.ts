import { amount, code, good, type Line, line, strong, warning } from '@holdpoint/console';
import { readChunks } from '@holdpoint/history/files';
import * as admin from '@holdpoint/installation/admin';
import { Progress } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { CliError, type Output, outputOf } from '../frame';
import { onInstallation } from './operate';

export async function restore(file: string | undefined, command: Command): Promise<void> {
  const [options, output] = [command.opts<admin.RestoreOptions & { check?: boolean }>(), outputOf(command)];
  if ((file === undefined) !== (options.inPlace === true))
    throw new CliError(
      'usage',
      'Name a backup file, or give --in-place for a database that was restored by other means. Not both.',
    );
  const run = (backup?: AsyncIterable<Uint8Array>) =>
    onInstallation(command, async (installation) =>
      showRestored(output, await admin.restore(installation, backup, options)),
    );
  if (file === undefined) return run();

  let backup = await open(file);
  // A pipe can be read only once. The transaction then does what this first reading does for a file.
  if (options.check || backup.size > 0) {
    const { takenAt } = await admin.checkRestorable(progress(output, 'Checking', backup));
    if (options.check)
      return output.result({ file, takenAt }, [
        line(good('Whole.'), ` It was taken at ${takenAt}, and this version can restore it.`),
      ]);
    backup = await open(file);
  }
  return run(progress(output, 'Restoring', backup));
}

type Opened = { chunks: AsyncIterable<Uint8Array>; size: number };

async function open(file: string): Promise<Opened> {
  if (file !== '-') return readChunks(file);
  if (process.stdin.isTTY) throw new CliError('usage', 'Pipe a backup in, or name its file.');
  return { chunks: process.stdin, size: 0 };
}

const progress = (output: Output, doing: string, { chunks, size }: Opened) =>
  new Progress(output, doing).ofBytes(chunks, size);

function showRestored(output: Output, restored: admin.Restored): void {
  const { takenAt, workspaces, credentialsFile } = restored;
  const warnings = warningsOf(restored);
  output.result({ takenAt, workspaces, credentialsFile: credentialsFile ?? null, warnings }, [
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

function linesOf({
  name,
  events,
  gatesWithdrawn,
  grantsEnded,
  carried,
  wayIn,
}: admin.Restored['workspaces'][number]): Line[] {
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

function warningsOf({ takenAt, leftOut, workspaces, before, aboutKeys }: admin.Restored): string[] {
  const gone = [...before.keys()].filter((name) => !workspaces.some((each) => each.name === name));
  // A log that is shorter than the backup's, as a standby's may be, knows nothing of what came after it.
  const unknown = workspaces
    .filter(({ name, events, carried }) => !carried || (carried.length === 0 && before.get(name)! < events))
    .map(({ name }) => name);
  return [
    `Whatever was added or saved after ${takenAt ?? 'the point of recovery'} is undone: stopped tasks may ask, and policies and masking patterns are as they were.`,
    "Absences have ended. A rule with a limit allows nothing until its window has passed, or its agent's policy is saved again.",
    unknown.length > 0 &&
      `The database had no later record of ${unknown.join(', ')}, so no removal could be carried forward. Revoked tokens work again; ` +
        'removed people, roles, agents, chat links and webhooks are back; erased gates can be read. Do those again before agents connect.',
    gone.length > 0 && `The backup did not have these workspaces, and they are gone: ${gone.join(', ')}.`,
    leftOut.length > 0 && `No migration makes these tables, so they were left out: ${leftOut.join(', ')}.`,
    ...aboutKeys,
  ].filter((text) => text !== false);
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { line, strong, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { amount } from '../audit/progress';
import { outputOf } from '../frame';
import { KEY_FILES } from '../server/data-folder';
import { folderOfDatabase } from './credentials';
import { KEYS } from './keys';

export interface Restored {
  /** Null if the database was restored by other means. */
  takenAt: string | null;
  leftOut: string[];
  workspaces: { name: string; events: number; gatesWithdrawn: number; grantsEnded: number }[];
  /** The size of each log that the database had. */
  before: Map<string, number>;
}

export function showRestored(
  command: Command,
  restored: Restored,
  credentialsFile: string | undefined,
): void {
  const { takenAt, workspaces } = restored;
  const warnings = warningsOf(restored, folderOfDatabase(command));
  outputOf(command).result({ takenAt, workspaces, credentialsFile: credentialsFile ?? null, warnings }, [
    line(takenAt ? `Restored the backup of ${takenAt}.` : 'Recorded the restore.'),
    ...workspaces.map(({ name, events, gatesWithdrawn, grantsEnded }) =>
      line(
        '  ',
        strong(name),
        `  ${amount(events, 'event')} kept, ${amount(gatesWithdrawn, 'open gate')} withdrawn, ${amount(grantsEnded, 'grant')} ended`,
      ),
    ),
    ...(credentialsFile ? [line(`New tokens are in ${credentialsFile}.`)] : []),
    [],
    ...warnings.map((text) => warning(text)),
    [],
    line(
      'Now start the services. They make the streams again, and sign under a new origin: tell your auditors.',
    ),
  ]);
}

function warningsOf(
  { takenAt, leftOut, workspaces, before }: Restored,
  folder: string | undefined,
): string[] {
  const gone = [...before.keys()].filter((name) => !workspaces.some((each) => each.name === name));
  const missingKeys = Object.values(KEYS)
    .filter(({ variable }) => !process.env[variable] && !process.env[`${variable}_FILE`])
    .map(({ variable, ifLost }) => ({ file: KEY_FILES[variable], ifLost }))
    .filter(({ file }) => folder !== undefined && !existsSync(join(folder, file)));
  return [
    `Whatever was done after ${takenAt ?? 'the point of recovery'} is undone. Revoked tokens work again; removed people, agents, chat links and webhooks are back; ` +
      'erased gates can be read; stopped tasks may ask; policies are as they were. Do those again before agents connect.',
    gone.length > 0 && `The backup did not have these workspaces, and they are gone: ${gone.join(', ')}.`,
    leftOut.length > 0 && `No migration makes these tables, so they were left out: ${leftOut.join(', ')}.`,
    ...missingKeys.map(
      ({ file, ifLost }) => `${folder} has no ${file}. Copy the old one in before you start, or ${ifLost}.`,
    ),
  ].filter((text) => text !== false);
}

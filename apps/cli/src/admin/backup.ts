import { fstatSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { amount, faint, line, strong, warning } from '@holdpoint/console';
import { save } from '@holdpoint/history/files';
import * as admin from '@holdpoint/installation/admin';
import { Progress } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { CliError, outputOf } from '../frame';
import { onInstallation } from './operate';

/** By any name, such as /dev/stdout: the report must not follow the backup there, which would spoil it. */
async function isStandardOutput(file: string): Promise<boolean> {
  if (file === '-') return true;
  const [named, own] = [await stat(file).catch(() => undefined), fstatSync(process.stdout.fd)];
  return named?.dev === own.dev && named.ino === own.ino;
}

export async function backUp(file: string, command: Command): Promise<void> {
  const output = outputOf(command);
  const isPiped = await isStandardOutput(file);
  if (isPiped && process.stdout.isTTY)
    throw new CliError('usage', 'A backup is not text. Name a file, or pipe it to a program.');
  // Through a link too, the file is replaced whole.
  const path = isPiped ? undefined : await realpath(file).catch(() => file);

  const { workspaces, inTheClear } = await onInstallation(command, (installation) =>
    admin.backUp(installation, (bytes) => save(path, new Progress(output, 'Backing up').ofBytes(bytes))),
  );
  output[path ? 'result' : 'aside']({ file, workspaces }, [
    line('Backed up to ', strong(path ? file : 'standard output')),
    ...workspaces.map(({ name, events }) => line(`  ${name}  ${amount(events, 'event')}`)),
    faint(
      'It has no keys and no tokens: keep a copy of the digest, signing and webhook keys somewhere else.',
    ),
    ...(inTheClear > 0
      ? [
          warning(
            `It has ${amount(inTheClear, 'webhook')} from 0.1.0 in the clear. Start Holdpoint, which seals them, and back up again.`,
          ),
        ]
      : []),
  ]);
}

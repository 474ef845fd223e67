import { amount } from '@holdpoint/console';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sql } from '@holdpoint/database';
import { webhooksNotUnder } from '@holdpoint/notifier-webhook';
import type { Command } from 'commander';
import { KEY_FILES } from '../server/data-folder';
import { folderOfDatabase } from './credentials';
import { KEYS, keysIn } from './keys';

const isGiven = (variable: string) => Boolean(process.env[variable] || process.env[`${variable}_FILE`]);

/** The keys that the restored data needs and its folder lacks. */
export async function keyWarnings(sql: Sql, command: Command): Promise<string[]> {
  const folder = folderOfDatabase(command);
  const missing = [KEYS.digest, KEYS.signing]
    .filter(({ variable }) => folder && !isGiven(variable) && !existsSync(join(folder, KEY_FILES[variable])))
    .map(
      ({ variable, ifLost }) =>
        `${folder} has no ${KEY_FILES[variable]}. Copy the old one in before you start, or ${ifLost}.`,
    );
  return [...missing, ...(await aboutWebhookKey(sql, folder))];
}

async function aboutWebhookKey(sql: Sql, folder: string | undefined): Promise<string[]> {
  const { variable, ifLost } = KEYS.webhook;
  const file = folder && !isGiven(variable) ? join(folder, KEY_FILES[variable]) : undefined;
  const keys = file && existsSync(file) ? keysIn(readFileSync(file, 'utf8')) : [];
  const { underOthers } = await webhooksNotUnder(sql, keys);
  if (underOthers === 0) return [];
  const remedy = file
    ? `Copy the old ${KEY_FILES[variable]} to ${folder}, or add its text to the one there after a comma.`
    : `Check that ${variable} has it.`;
  return [`Without the key that sealed the backup's ${amount(underOthers, 'webhook')}, ${ifLost}. ${remedy}`];
}

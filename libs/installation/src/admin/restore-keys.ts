import { existsSync, readFileSync } from 'node:fs';
import { KEY_VARIABLES, type KeyName } from '@holdpoint/catalogue';
import { amount } from '@holdpoint/console';
import type { Sql } from '@holdpoint/database';
import { webhooksNotUnder } from '@holdpoint/notifier-webhook';
import { isGiven, keyFile } from '../data-folder';
import { KEY_ADVICE, keysIn } from './keys';

/** The keys that the restored data needs and its folder lacks. */
export async function keyWarnings(sql: Sql, folder: string | undefined): Promise<string[]> {
  const fileOf = (key: KeyName) =>
    folder && !isGiven(process.env, KEY_VARIABLES[key]) ? keyFile(folder, key) : undefined;
  const warnings = (['digest', 'signing'] as const)
    .filter((key) => fileOf(key) && !existsSync(fileOf(key)!))
    .map(
      (key) =>
        `${folder} has no ${key}.key. Copy the old one in before you start, or ${KEY_ADVICE[key].ifLost}.`,
    );

  const file = fileOf('webhook');
  const keys = file && existsSync(file) ? keysIn(readFileSync(file, 'utf8')) : [];
  const { underOthers } = await webhooksNotUnder(sql, keys);
  if (underOthers === 0) return warnings;
  const remedy = file
    ? `Copy the old webhook.key to ${folder}, or add its text to the one there after a comma.`
    : `Check that ${KEY_VARIABLES.webhook} has it.`;
  return [
    ...warnings,
    `Without the key that sealed the backup's ${amount(underOthers, 'webhook')}, ${KEY_ADVICE.webhook.ifLost}. ${remedy}`,
  ];
}

// A rotation has two steps, because what was made under the old key needs it for a while.
import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { workspacesNotSignedBy } from '@holdpoint/audit-service';
import { KEY_VARIABLES, type KeyName } from '@holdpoint/catalogue';
import { dataFolder } from '@holdpoint/catalogue/data-folder';
import { count, moment } from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import { inSession, type Sql } from '@holdpoint/database';
import { limitsNotUnder, openGatesNotUnder } from '@holdpoint/gate-service';
import { readText } from '@holdpoint/history/files';
import { serverStartedAtMs, writePrivateFile } from '@holdpoint/launcher';
import { webhooksNotUnder } from '@holdpoint/notifier-webhook';
import { keyFile, newSecret, previousSigningKeyFile } from '../data-folder';
import { type Installation, withDatabase } from './database';
import { KEY_ADVICE, keysIn } from './keys';

interface Rotation {
  file: string;
  /** What the file holds. */
  text: string;
  previousFile: string;
  read<T>(query: (sql: Sql) => Promise<T>): Promise<T>;
}

const STEPS = {
  digest: { begin: addDigestKey, finish: dropOldDigestKeys },
  signing: { begin: replaceSigningKey, finish: dropOldSigningKey },
  webhook: { begin: addWebhookKey, finish: dropOldWebhookKeys },
};

/** Resolves to the key's file, and to what the operator must know and do next. */
export async function rotateKey(installation: Installation, name: KeyName, finish: boolean) {
  const folder = dataFolder(installation.data);
  const variable = KEY_VARIABLES[name];
  const { byHand } = KEY_ADVICE[name];
  const file = keyFile(folder, name);
  const given = [variable, `${variable}_FILE`].find((each) => process.env[each]);
  if (given)
    throw new CliError('configuration', `The key comes from ${given}, which this cannot change. ${byHand}`);
  if (!existsSync(file))
    throw new CliError(
      'configuration',
      `There is no ${file}. Name the data folder with --data. If the services get the key from ${variable}: ${byHand}`,
    );

  const sentences = await STEPS[name][finish ? 'finish' : 'begin']({
    file,
    text: (await readText(file)).trim(),
    previousFile: previousSigningKeyFile(folder),
    read: (query) => withDatabase(installation, (url) => inSession(url, 'snapshot', query)),
  });
  return { file, sentences };
}

async function addDigestKey({ file, text }: Rotation): Promise<string[]> {
  await writePrivateFile(file, `${newSecret()},${text}\n`);
  return [
    `Added a new key to ${file}. The old one stays for the gates that were opened under it.`,
    'Restart Holdpoint to use it, and save a copy of the file.',
    'Once those gates have ended: holdpoint admin rotate-key digest --finish',
  ];
}

async function dropOldDigestKeys(rotation: Rotation): Promise<string[]> {
  const [current = '', ...old] = keysIn(rotation.text);
  if (old.length === 0) return ['There is no old digest key.'];
  const open = await rotation.read((sql) => openGatesNotUnder(sql, current));
  if (open > 0)
    throw new CliError(
      'conflict',
      `An old key is still needed by ${count(open, 'open gate')}. Restart Holdpoint if you have not, and run this again when they have ended.`,
    );
  const until = await rotation.read((sql) => limitsNotUnder(sql, current));
  if (until)
    throw new CliError(
      'conflict',
      `An old key is still needed by a rule's limit, until ${moment(until.toISOString())}. Run this again then. If the key has leaked, take it out of ${rotation.file}: until then, that rule allows nothing.`,
    );
  return keepOnlyFirst(rotation);
}

async function addWebhookKey({ file, text }: Rotation): Promise<string[]> {
  await writePrivateFile(file, `${newSecret()},${text}\n`);
  return [
    `Added a new key to ${file}. Restart Holdpoint, which then seals every webhook with it.`,
    'Save a copy of the file: the backups that you have need the old key.',
    'Then: holdpoint admin rotate-key webhook --finish',
  ];
}

async function dropOldWebhookKeys(rotation: Rotation): Promise<string[]> {
  const keys = keysIn(rotation.text);
  if (keys.length === 1) return ['There is no old webhook key.'];
  const notUnder = async (sql: Sql, some: string[]) => (await webhooksNotUnder(sql, some)).underOthers;
  // One that no key here opens loses nothing by this.
  const waiting = await rotation.read(
    async (sql) => (await notUnder(sql, keys.slice(0, 1))) - (await notUnder(sql, keys)),
  );
  if (waiting > 0)
    throw new CliError(
      'conflict',
      `An old key is still needed by ${count(waiting, 'webhook')}. Restart Holdpoint, and run this again.`,
    );
  return keepOnlyFirst(rotation);
}

async function keepOnlyFirst(rotation: Rotation): Promise<string[]> {
  const [current, ...old] = keysIn(rotation.text);
  if ((serverStartedAtMs(dirname(rotation.file)) ?? Infinity) < statSync(rotation.file).mtimeMs)
    throw new CliError('conflict', 'Holdpoint still uses the old key. Restart it, and run this again.');
  await writePrivateFile(rotation.file, `${current}\n`);
  return [`Removed ${count(old.length, 'old key')} from ${rotation.file}. Restart Holdpoint to forget them.`];
}

async function replaceSigningKey({ file, text, previousFile }: Rotation): Promise<string[]> {
  // The two are equal if a run was interrupted between the writes below.
  if (existsSync(previousFile) && (await readText(previousFile)).trim() !== text)
    throw new CliError(
      'conflict',
      'The last rotation is not finished, and another would lose its old key. First run: holdpoint admin rotate-key signing --finish',
    );
  await writePrivateFile(previousFile, `${text}\n`);
  await writePrivateFile(file, `${newSecret()}\n`);
  return [
    `Wrote a new key to ${file}, and moved the old one to ${previousFile}.`,
    'Restart Holdpoint, which then signs with both, and save a copy of the new file.',
    'Once auditors have what `holdpoint audit key` then prints: holdpoint admin rotate-key signing --finish',
  ];
}

async function dropOldSigningKey(rotation: Rotation): Promise<string[]> {
  if (!existsSync(rotation.previousFile)) return ['There is no old signing key.'];
  const waiting = await rotation.read((sql) => workspacesNotSignedBy(sql, rotation.text));
  if (waiting.length > 0)
    throw new CliError(
      'conflict',
      `The new key has yet to sign for ${waiting.join(', ')}, so the old one is still needed. Restart Holdpoint, and run this again.`,
    );
  await rm(rotation.previousFile);
  return [`Removed ${rotation.previousFile}. Restart Holdpoint to sign with the new key alone.`];
}

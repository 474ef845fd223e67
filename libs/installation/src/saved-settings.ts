// A service has no shell to take its variables from, so they are also read from the data folder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { decodeText } from '@holdpoint/contracts/text';
import type { Environment } from '@holdpoint/service';

const SETTING = /^(HOLDPOINT_|NATS_|OTEL_|DATABASE_URL(_FILE)?$)/;
/** The command has read these before it knows its folder. */
const FLAGS = /^HOLDPOINT_(DATA|HOST|PORT)$/;
const FOR_CLIENTS = /^HOLDPOINT_(URL|TOKEN|DEBUG|MCP_HEADERS)$/;
/** Stricter than Node's own reader, which cuts a password at a # and passes over what it cannot read. */
const VALUE = /^(?:"([^"]*)"|'([^']*)'|([^#"'“”‘’]*[^#"'“”‘’\s]|))(?:\s+#.*)?$/;

export const settingsFile = (folder: string) => join(folder, 'settings.env');

/** The variables that would change how `up` runs. */
export const settingNamesIn = (env: Environment): string[] =>
  Object.keys(env).filter(
    (name) => env[name] && SETTING.test(name) && !FLAGS.test(name) && !FOR_CLIENTS.test(name),
  );

/** Those of the folder's settings that the environment leaves out. No error quotes a line, which may hold a secret. */
export function savedSettings(folder: string, env: Environment): Environment {
  const file = settingsFile(folder);
  const saved = new Map<string, string | undefined>();
  for (const [index, row] of read(file)
    .split(/\r\n?|\n/)
    .entries()) {
    const fault = (why: string) => new CliError('configuration', `Line ${index + 1} of ${file} ${why}.`);
    if (/^\s*(#|$)/.test(row)) continue;
    const [, name, value = ''] = /^(?:export +)?([A-Z][A-Z\d_]*)\s*=\s*(.*)$/.exec(row.trim()) ?? [];
    if (!name) throw fault('is no setting. Write it as NAME=VALUE');
    if (FLAGS.test(name)) throw fault(`sets ${name}. Give --data, --host or --port to the command instead`);
    if (!SETTING.test(name)) throw fault("names no setting of Holdpoint's. Mend or remove it");
    if (saved.has(name)) throw fault(`sets ${name} again. Keep one of the two`);
    const found = VALUE.exec(value);
    if (!found) throw fault('has a # or a quotation mark in its value. Put the value in quotes, plain ones');
    saved.set(name, found[1] ?? found[2] ?? found[3]);
  }
  const isGiven = (name: string) => env[name] || env[`${name}_FILE`] || env[name.replace(/_FILE$/, '')];
  return Object.fromEntries([...saved].filter(([name, value]) => value && !isGiven(name)));
}

export const adoptSavedSettings = (folder: string) =>
  void Object.assign(process.env, savedSettings(folder, process.env));

function read(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A folder that cannot be used is explained when it is locked.
    if (code === 'ENOENT' || code === 'ENOTDIR') return '';
    throw new CliError(
      'configuration',
      `${file} cannot be read (${code}). Let this user read it, or choose another folder with --data.`,
    );
  }
}

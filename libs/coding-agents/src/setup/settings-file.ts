import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { Settings } from './settings';

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** Empty for a file that is missing. */
export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file));
  } catch (error) {
    const code = codeOf(error);
    const why = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'is not UTF-8' : `cannot be read (${code})`;
    if (code !== 'ENOENT') throw new CliError('invalid', `${file} ${why}. It was left as it is.`);
    return '';
  }
}

/** A file that is missing or blank holds no settings. */
export function readSettings(file: string, codingAgent: string): Settings {
  const text = readText(file);
  return new Settings(text.trim() ? text : '{}\n', file, codingAgent);
}

/** Reads the file afresh, since the agent writes to it too. Says whether it changed. */
export function changeSettings(
  file: string,
  codingAgent: string,
  change: (settings: Settings) => Settings,
): boolean {
  const before = readSettings(file, codingAgent);
  const { text } = change(before);
  if (text === before.text) return false;
  writeText(file, text);
  return true;
}

export function writeText(file: string, text: string): void {
  try {
    replace(targetOf(file), text);
  } catch (error) {
    throw new CliError(
      'configuration',
      `${file} cannot be written (${codeOf(error)}). It was left as it is.`,
    );
  }
}

/** A link into a repository of dotfiles stays a link, also where its target is still to be made. */
function targetOf(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return targetOf(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)));
}

/** By rename, because the agent watches the file and must never read half of it. */
function replace(file: string, text: string): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  if (old) fs.accessSync(file, fs.constants.W_OK);
  fs.mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(draft, text, { flag: 'wx', flush: true, mode: old?.mode });
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid);
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

// The shell command that `setup` gives a coding agent to run.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWords } from '@holdpoint/console';

/** A gate that holds may wait overnight for a phone. */
export const WAIT_SECONDS = 86_400;

/** What a hook's time-out adds to our own, so that our deny comes first, and says why. */
export const HOOK_SECONDS = WAIT_SECONDS + 60;
export const OTHER_EVENT_SECONDS = 30;

/** The status 2 blocks a call in every agent, but in some only if it comes with a reason. */
export const guarding = (command: string): string =>
  `${command} || { echo "The Holdpoint hook failed, so the call was not run. Tell the user." >&2; exit 2; }`;

function program(folder = __dirname): string {
  const file = join(folder, 'bin', 'holdpoint.js');
  return existsSync(file) || dirname(folder) === folder ? file : program(dirname(folder));
}

/** Every path is absolute, so that the hook needs nothing of the folder or the PATH that it is run with. */
export function hookCommand(codingAgent: string, credentialsFile: string): string {
  const words = ['hook', codingAgent, '--credentials', credentialsFile, '--timeout', String(WAIT_SECONDS)];
  return shellWords([process.execPath, program(), ...words]);
}

/** Also one that was written by hand, or by another installation. Left beside ours, it would spend the approval first. */
export const isOurCommand = (codingAgent: string, command: unknown): command is string =>
  typeof command === 'string' &&
  new RegExp(String.raw`(?:^|[\s/'"])holdpoint(?:\.js)?['"]? hook ${codingAgent}(?:\s|$)`).test(command);

/** The agent whose credentials file a command of ours names. */
export const agentIn = (codingAgent: string, command: string): string | undefined =>
  new RegExp(String.raw`/${codingAgent}/([a-z0-9-]{1,63})\.json`).exec(command)?.[1];

// What set-up, undo and the doctor need to know of a coding agent.
import type { Rule } from '@holdpoint/contracts';
import type { OwnRule } from './own-rules';

export type Scope = 'user' | 'project';

export interface HookVerdict {
  decision: 'allow' | 'deny' | 'none';
  reason: string;
}

/**
 * Agents differ in where hooks are declared, in what makes a broken hook block, and in what switches hooks off.
 * `command` is the shell command that runs our hook. A method that cannot read or write a file for certain throws.
 */
export interface Installer {
  settingsFile(scope: Scope): string;
  /** Every file whose hooks would run in this folder. Throws if the agent is set to skip them. */
  activeFiles(): string[];
  /** Beyond the `coding` preset: what the agent does all the time, and what touches nothing outside itself. */
  rules(): Rule[];
  /** The agent's own, from the user's settings and this folder's. */
  allowRules?(): OwnRule[];

  /** Tries `install` without writing. `warning` says why the hooks would be skipped. */
  rehearse(file: string, command: string): { disablesHooks?: boolean; warning?: string };
  /** Says whether the file changed. */
  install(file: string, command: string): boolean;
  /** Says whether the file changed. */
  uninstall(file: string): boolean;
  /** Whether the file holds just what `install` writes. */
  isInstalled(file: string, command: string): boolean;
  /** Of any installation of Holdpoint. */
  commandsIn(file: string): string[];

  /** For an agent that runs no hook until it is told to, after `install`. */
  enable?(file: string, command: string): Promise<void>;
  /** Wraps a `change` that takes hooks of ours out: it takes that back, and leaves the other hooks as they were. */
  whileRemoving?(file: string, change: () => boolean): Promise<boolean>;
  /** Says how it is known that the agent would run the hooks in this folder. Throws why it would not. */
  confirm?(file: string, command: string): string | Promise<string>;
  /** The agent runs a hook twice if both the user's settings and a project's have it. */
  runsEqualHooksTwice?: boolean;

  /** The command as the agent runs it before a tool call. */
  guarding(command: string): string;
  /** The hook's input for a call that reads a file. */
  readingCall(call: { sessionId: string; cwd: string; file: string }): unknown;
  /** How the agent would take this output of the hook. Undefined if it holds no verdict. */
  verdictIn(stdout: string): HookVerdict | undefined;
}

import { join, resolve } from 'node:path';
import { HOOK_SECONDS, OTHER_EVENT_SECONDS } from '../setup/hook-command';
import { amongSettings } from '../setup/hook-files';
import type { Installer } from '../setup/installer';
import { allowing } from '../setup/rules';
import { readSettings } from '../setup/settings-file';
import { allowRules } from './allow-rules';
import { HOOK_EVENTS, type HookEvent, type HookOutput, type ToolUse } from './events';
import { claudeFolder } from './permission-rules';

const NAME = 'claude-code';
const OFF_SWITCH = 'disableAllHooks';

export interface CommandHook {
  type: 'command';
  command: string;
  timeout: number;
  onFailure?: 'block';
  statusMessage?: string;
}

const userFile = () => join(claudeFolder(), 'settings.json');
/** It is not committed: the hook's command names paths of this machine. */
const localFile = () => resolve('.claude', 'settings.local.json');
const read = (file: string) => readSettings(file, NAME);
/** Undefined where the file does not say. */
const disablesHooksIn = (file: string) => read(file).setting(OFF_SWITCH) as boolean | undefined;

/** Versions before 2.1.295 lack `onFailure`, and block on this status alone. */
const guarding = (command: string) => `${command} || exit 2`;

export function hooksFor(command: string): Record<HookEvent, CommandHook> {
  const other: CommandHook = { type: 'command', command, timeout: OTHER_EVENT_SECONDS };
  return {
    ...(Object.fromEntries(HOOK_EVENTS.map((event) => [event, other])) as Record<HookEvent, CommandHook>),
    PreToolUse: {
      type: 'command',
      command: guarding(command),
      timeout: HOOK_SECONDS,
      onFailure: 'block',
      statusMessage: 'Asking Holdpoint: answer on its card, on the web or in `holdpoint follow`',
    },
    // If this one breaks, the dialog is still there for the user.
    PermissionRequest: { ...other, timeout: HOOK_SECONDS },
  };
}

/** They gate every call just the same, but leave the terminal out. */
function hooksOf010(command: string): Record<string, CommandHook> {
  const { PermissionRequest: _, PreToolUse, ...others } = hooksFor(command);
  return { ...others, PreToolUse: { ...PreToolUse, statusMessage: 'Asking Holdpoint' } };
}

export const installer: Installer = {
  ...amongSettings(NAME, hooksFor),
  settingsFile: (scope) => (scope === 'user' ? userFile() : localFile()),

  activeFiles() {
    const files = [...new Set([localFile(), resolve('.claude', 'settings.json'), userFile()])];
    // The first file that says anything wins, as in Claude Code.
    const deciding = files.find((file) => disablesHooksIn(file) !== undefined);
    if (deciding && disablesHooksIn(deciding)) {
      throw new Error(`${deciding} sets "${OFF_SWITCH}", so nothing is gated. Remove it.`);
    }
    return files;
  },

  rules: () => [
    allowing(
      'TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput BashOutput ToolSearch EnterPlanMode',
      'Claude Code keeps its own books.',
    ),
    {
      when: `server == '' && tool in ["Agent", "Task"] && !has(args.isolation)`,
      ruling: 'allow',
      description: "Each of a subagent's own calls is ruled on.",
    },
    {
      when: `file.action == 'edit' && size(file.paths) == 1 && file.paths[0].endsWith('.md') && file.paths[0].isUnder(${JSON.stringify(join(claudeFolder(), 'plans'))})`,
      ruling: 'allow',
      description: 'Claude Code drafts its plan.',
    },
    {
      when: `file.action != 'none' && size(file.paths) == 1 && file.paths[0].isUnder(${JSON.stringify(join(claudeFolder(), 'projects'))}) && file.paths[0].matches('/projects/[^/]+/memory/[^/]+[.]md$') && !has(context.links)`,
      ruling: 'allow',
      description: 'Claude Code keeps its memory.',
    },
  ],
  allowRules,

  rehearse(file, command) {
    const disablesHooks = read(file).with(hooksFor(command)).setting(OFF_SWITCH) as boolean | undefined;
    const warning = `Nothing is gated until you remove "${OFF_SWITCH}" from that file.`;
    return { disablesHooks, warning: disablesHooks ? warning : undefined };
  },
  isInstalled: (file, command) => [hooksFor, hooksOf010].some((hooks) => read(file).has(hooks(command))),

  guarding,
  readingCall: ({ sessionId, cwd, file }): ToolUse => ({
    hook_event_name: 'PreToolUse',
    session_id: sessionId,
    cwd,
    tool_name: 'Read',
    tool_input: { file_path: file },
    tool_use_id: 'check',
  }),
  verdictIn(stdout) {
    try {
      const output = (JSON.parse(stdout) as HookOutput).hookSpecificOutput;
      if (output?.hookEventName !== 'PreToolUse' || output.permissionDecision === 'ask') return undefined;
      // With no decision, Holdpoint has let the call through to Claude Code's own checks.
      return {
        decision: output.permissionDecision ?? 'allow',
        reason: output.permissionDecisionReason ?? '',
      };
    } catch {
      return undefined;
    }
  },
};

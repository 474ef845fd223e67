// Claude Code's own dialog. It stays on the screen while the PermissionRequest hook waits, and takes the first answer.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { DialogProtocol } from '../hook/protocol';
import type { AboutTool, DialogDecision, HookEvent, HookOutput } from './events';
import { claudeFolder, type OwnSettings } from './permission-rules';
import { type Call, inputAfter } from './protocol';

/** Those in which a hook's `ask` is known to go to the user, and not to a classifier or straight to a deny. */
const ASKING_MODES = ['default', 'acceptEdits', 'plan', 'auto', 'bypassPermissions'];
const LOOK_EVERY_MS = 150;
/** Long enough for the signal of a no, or for the next dialog, to arrive. */
const LOOKS_TO_BE_SURE = 5;

/** Under `-p`, the SDK or an editor, a program may answer. A subagent's dialog is not shown while a hook waits. */
export const isAtTerminal = ({ agent_id }: AboutTool): boolean =>
  process.env.CLAUDE_CODE_ENTRYPOINT === 'cli' &&
  process.env.CLAUDE_CODE_SESSION_ATTENDED === '1' &&
  !agent_id;

export const mayAsk = (use: AboutTool): boolean =>
  isAtTerminal(use) && ASKING_MODES.includes(use.permission_mode ?? '');

const isOurs = (command: string) => /holdpoint(?:\.js)?['"]? hook claude-code(?:\s|$)/.test(command);

function commandsFor(event: HookEvent, settings: OwnSettings[]): string[] {
  const deciding = settings
    .flatMap(({ hooks }) => hooks?.[event] ?? [])
    .flatMap((group) => group?.hooks ?? [])
    .filter((hook) => hook && !hook.async);
  return [...new Set(deciding.map(({ command }) => String(command)))];
}

/**
 * The hooks of 0.1.0 hear no dialog. Any other hook could answer one, and would pass for the user. So would the card
 * of a second agent of ours.
 */
export function dialogHooksIn(settings: OwnSettings[]): { hasOurs: boolean; isAlone: boolean } {
  const commands = commandsFor('PermissionRequest', settings);
  const gates = commandsFor('PreToolUse', settings).filter(isOurs).length;
  return {
    hasOurs: commands.some(isOurs),
    isAlone: commands.length === 1 && gates <= 1 && !settings.some(({ isUnreadable }) => isUnreadable),
  };
}

const deciding = (decision: DialogDecision): HookOutput => ({
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision },
});

function statusOf(sessionId: string): string | undefined {
  try {
    const text = readFileSync(join(claudeFolder(), 'sessions', `${process.env.CLAUDE_PID}.json`), 'utf8');
    const session = JSON.parse(text) as { sessionId?: string; status?: string };
    return session.sessionId === sessionId ? session.status : undefined;
  } catch {
    return undefined;
  }
}

export const dialog: DialogProtocol<HookOutput, Call> = {
  open: (_call, permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask', permissionDecisionReason },
  }),

  allow(call, decision) {
    const mode = decision.mode === 'accept_edits' ? 'acceptEdits' : 'default';
    return deciding({
      behavior: 'allow',
      updatedInput: inputAfter(call, decision),
      updatedPermissions: decision.mode ? [{ type: 'setMode', mode, destination: 'session' }] : undefined,
    });
  },

  deny: (message) => deciding({ behavior: 'deny', message }),
  stop: (message, systemMessage) => ({
    ...deciding({ behavior: 'deny', message, interrupt: true }),
    systemMessage,
  }),
  refusalSignal: 'SIGTERM',

  /** A yes tells the hook nothing until the call has ended, but the session's status goes from waiting to busy. */
  async allowed({ sessionId }, signal) {
    let [hasWaited, busyLooks] = [false, 0];
    while (busyLooks < LOOKS_TO_BE_SURE) {
      const status = statusOf(sessionId);
      hasWaited ||= status === 'waiting';
      busyLooks = hasWaited && status === 'busy' ? busyLooks + 1 : 0;
      await delay(LOOK_EVERY_MS, undefined, { signal });
    }
  },
};

// What the command hook and the Agent SDK's callbacks have in common.
import { join, resolve } from 'node:path';
import type { Decision } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';
import type { HookProtocol, ToolCall } from '../hook/protocol';
import { answered, answersGiven, askingOf } from './asks';
import { type AboutTool, eventOf, type HookOutput, type PromptSubmit, readHookInput } from './events';
import { claudeFolder } from './permission-rules';
import { addedFolders, clueTo, wasTyped } from './transcript';

export interface Call extends ToolCall {
  use: AboutTool;
  args: JsonObject;
}

function callOf(use: AboutTool, callId: string): Call {
  return { type: 'call', sessionId: use.session_id, callId, cwd: use.cwd, use, ...askingOf(use) };
}

const deny = (reason: string): HookOutput => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: reason,
  },
});

/** Timers and finished background work submit prompts too. Where no source is named, the transcript will tell. */
const mayBeFromUser = ({ source, prompt }: PromptSubmit) =>
  source ? source === 'user' || source === 'sdk' : !prompt.trimStart().startsWith('<task-notification>');

/** Modes that a user chooses in order to be safer, and that only a person's approval of the very call may widen. */
const LOCKED_DOWN = ['plan', 'dontAsk'];

/** Only Claude Code knows which project's memory is its own, and that one it lets through. */
function isMemory({ args: { file_path }, cwd = '/' }: Call): boolean {
  const path = typeof file_path === 'string' ? resolve(cwd, file_path) : '';
  return path.startsWith(join(claudeFolder(), 'projects/')) && path.includes('/memory/');
}

/** Without it, Claude Code would still put a question or a plan to its own user. */
export function inputAfter({ use, ask, args }: Call, decision: Decision): JsonObject | undefined {
  if (ask.kind === 'question') return answered(args, ask.questions, decision);
  return use.tool_name === 'ExitPlanMode' ? args : undefined;
}

export const protocol: HookProtocol<HookOutput, Call> = {
  defaultTitle: 'Claude',
  rootVariable: 'CLAUDE_PROJECT_DIR',
  silence: () => ({}),

  read(raw) {
    const input = readHookInput(raw);
    if (!input) return null;
    const sessionId = input.session_id;
    switch (input.hook_event_name) {
      case 'PreToolUse':
        return callOf(input, input.tool_use_id);
      case 'PermissionRequest':
        return { type: 'dialog', sessionId, call: callOf(input, '') };
      case 'PostToolUse':
      case 'PostToolUseFailure': {
        const { tool_use_id: callId, error } = input;
        const hasFailed = input.hook_event_name === 'PostToolUseFailure';
        return { type: 'result', sessionId, callId, hasFailed, error, answers: answersGiven(input) };
      }
      case 'UserPromptSubmit': {
        const clue = input.source ? undefined : clueTo(input);
        return mayBeFromUser(input) ? { type: 'prompt', sessionId, text: input.prompt, clue } : null;
      }
      case 'Stop':
        return { type: 'reply', sessionId };
      case 'SessionEnd':
        return { type: 'end', sessionId };
    }
  },

  mayBeCall: (input) => (eventOf(input) ?? 'PreToolUse') === 'PreToolUse',

  wasTyped,
  foldersOf: ({ sessionId, use }, memory) => addedFolders(use.transcript_path, sessionId, memory),

  allow(call, decision, context, silences) {
    const { use, args } = call;
    // `allow` silences Claude Code's own checks. A standing rule must not do that to such a mode, or to the sandbox.
    const isRestrained =
      LOCKED_DOWN.includes(use.permission_mode ?? '') ||
      args.dangerouslyDisableSandbox === true ||
      isMemory(call);
    const allows = decision.by.type === 'person' || (silences && !isRestrained);
    return {
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: allows ? 'allow' : undefined,
        permissionDecisionReason: allows ? `Approved in Holdpoint by ${decision.by.name}.` : undefined,
        updatedInput: inputAfter(call, decision),
        additionalContext: context || undefined,
      },
    };
  },

  deny,
  stop: (reason, stopReason) => ({ ...deny(reason), continue: false, stopReason }),

  tell(event, text) {
    if (event.type === 'reply') return { decision: 'block', reason: text };
    const hookEventName =
      event.type === 'prompt' ? 'UserPromptSubmit' : event.hasFailed ? 'PostToolUseFailure' : 'PostToolUse';
    return { hookSpecificOutput: { hookEventName, additionalContext: text } };
  },

  warn: (systemMessage) => ({ systemMessage }),
};

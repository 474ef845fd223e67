import type { JsonObject } from '@holdpoint/contracts/json';
import type { HookProtocol, ToolCall } from '../hook/protocol';
import { answered, askingOf } from './asks';
import { eventOf, type HookOutput, type PromptSubmit, readHookInput, type ToolUse } from './events';

interface Call extends ToolCall {
  use: ToolUse;
  args: JsonObject;
}

const deny = (reason: string): HookOutput => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: reason,
  },
});

/** Timers and finished background work submit prompts too. Older versions name no source. */
const isFromUser = ({ source, prompt }: PromptSubmit) =>
  source ? source === 'user' || source === 'sdk' : !prompt.trimStart().startsWith('<task-notification>');

export const protocol: HookProtocol<HookOutput, Call> = {
  defaultTitle: 'Claude',
  rootVariable: 'CLAUDE_PROJECT_DIR',
  silence: () => ({}),

  read(raw) {
    const input = readHookInput(raw);
    if (!input) return null;
    const sessionId = input.session_id;
    switch (input.hook_event_name) {
      case 'PreToolUse': {
        const { tool_use_id: callId, cwd } = input;
        return { type: 'call', sessionId, callId, cwd, use: input, ...askingOf(input) };
      }
      case 'PostToolUse':
      case 'PostToolUseFailure': {
        const hasFailed = input.hook_event_name === 'PostToolUseFailure';
        return { type: 'result', sessionId, callId: input.tool_use_id, hasFailed, error: input.error };
      }
      case 'UserPromptSubmit':
        return isFromUser(input) ? { type: 'prompt', sessionId, text: input.prompt } : null;
      case 'Stop':
        return { type: 'reply', sessionId };
      case 'SessionEnd':
        return { type: 'end', sessionId };
    }
  },

  mayBeCall: (input) => (eventOf(input) ?? 'PreToolUse') === 'PreToolUse',

  allow({ use, ask, args }, decision, context) {
    // `allow` silences Claude Code's own prompt. A standing rule must not do that to plan mode or to the sandbox.
    const isRestrained = use.permission_mode === 'plan' || args.dangerouslyDisableSandbox === true;
    const allows = decision.by.type === 'person' || !isRestrained;
    const planInput = use.tool_name === 'ExitPlanMode' ? args : undefined;
    return {
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: allows ? 'allow' : undefined,
        permissionDecisionReason: allows ? `Approved in Holdpoint by ${decision.by.name}.` : undefined,
        // Without it, Claude Code would still put a question or a plan to its own user.
        updatedInput: ask.kind === 'question' ? answered(args, ask.questions, decision) : planInput,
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

import { isJsonObject, writeJson } from '@holdpoint/contracts/json';
import { EventFields, isOneOf } from '../hook/event-fields';
import type { HookProtocol, ToolCall } from '../hook/protocol';
import { type BuiltInTools, toolAsking } from '../hook/tool-asks';

export const OTHER_EVENTS = ['PermissionRequest', 'PostToolUse', 'UserPromptSubmit', 'Stop', 'SessionEnd'];

export interface CodexOutput {
  decision?: 'block';
  reason?: string;
  systemMessage?: string;
  hookSpecificOutput?: {
    hookEventName: string;
    permissionDecision?: 'deny';
    permissionDecisionReason?: string;
    additionalContext?: string;
    decision?: { behavior: 'allow' | 'deny'; message?: string };
  };
}

const TOOLS: BuiltInTools = {
  boundaries: new Map([
    ['Bash', 'command'],
    ['spawn_agent', 'delegation'],
  ]),
};

/** `PreToolUse` is not told that a command will leave the sandbox, so its approval cannot cover that. */
const LEAVES_SANDBOX = 'Codex asks for leave to run this outside its sandbox.';

/** Its request for approval has no call id, and adds a description to a command or a patch. */
function keyOf(event: EventFields): string {
  const [tool, input = {}] = [event.text('tool_name'), event.all.tool_input];
  return writeJson([
    tool,
    !tool.startsWith('mcp__') && isJsonObject(input) ? (input.command ?? input) : input,
  ]);
}

function callOf(event: EventFields, callId: string): ToolCall {
  const tool = event.text('tool_name');
  const [, server, name = tool] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  const input = event.all.tool_input ?? {};
  const given = isJsonObject(input) ? input : { input };
  // Under the name `command`, a patch would be searched as a shell script.
  const { command: patch, ...rest } = given;
  const args = tool === 'apply_patch' && patch !== undefined ? { ...rest, patch } : given;
  return {
    type: 'call',
    sessionId: event.text('session_id'),
    callId,
    dialog: { key: keyOf(event), canOpen: false },
    // A command's `cwd` is the model's choice, but a hook runs in the session's folder.
    root: event.optional('workspace_cwd') ?? process.cwd(),
    ...toolAsking({ name, server, args, cwd: event.text('cwd') }, TOOLS),
  };
}

const deny = (permissionDecisionReason: string): CodexOutput => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
});
const adding = (hookEventName: string, additionalContext: string): CodexOutput => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});

const deciding = (behavior: 'allow' | 'deny', message?: string): CodexOutput => ({
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior, message } },
});

export const protocol: HookProtocol<CodexOutput> = {
  defaultTitle: 'Codex',
  silence: () => ({}),

  read(input) {
    const event = new EventFields(input);
    const sessionId = event.text('session_id');
    switch (event.text('hook_event_name')) {
      case 'PreToolUse':
        return callOf(event, event.text('tool_use_id'));
      case 'PermissionRequest': {
        const call = callOf(event, '');
        const widens = call.boundaries?.includes('command') ? LEAVES_SANDBOX : undefined;
        return { type: 'dialog', sessionId, call, widens };
      }
      case 'PostToolUse': {
        const callId = event.text('tool_use_id');
        const remark =
          event.all.tool_name === 'Bash' ? 'It ran. Codex does not give its exit status.' : undefined;
        return { type: 'result', sessionId, callId, hasFailed: false, remark };
      }
      case 'UserPromptSubmit':
        // A subagent's prompt is the model's own.
        return event.optional('agent_id') ? null : { type: 'prompt', sessionId, text: event.text('prompt') };
      case 'Stop':
        return { type: 'reply', sessionId };
      case 'SessionEnd':
        return { type: 'end', sessionId };
      default:
        return null;
    }
  },

  mayBeCall: (input) => !isOneOf(input, 'hook_event_name', OTHER_EVENTS),

  // Codex takes an `allow` for a hook that failed.
  allow: (_call, _decision, context) => (context ? adding('PreToolUse', context) : {}),
  deny,
  // It takes `continue: false` for a failure too, so the model is told to stop, and each further call is denied.
  stop: (reason, systemMessage) => ({ ...deny(reason), systemMessage }),

  tell(event, text) {
    if (event.type === 'reply') return { decision: 'block', reason: text };
    return adding(event.type === 'prompt' ? 'UserPromptSubmit' : 'PostToolUse', text);
  },
  warn: (systemMessage) => ({ systemMessage }),

  // It shows no dialog while a hook waits, so only a card can answer.
  dialog: {
    open: (_call, reason) => deny(reason),
    allow: () => deciding('allow'),
    deny: (reason) => deciding('deny', reason),
    stop: (reason) => deciding('deny', reason),
  },
};

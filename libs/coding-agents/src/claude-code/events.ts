// The part of Claude Code's hook protocol that we speak. tools/agents checks it against the published types.
import { HoldpointError } from '@holdpoint/client/runner';
import { isJsonObject } from '@holdpoint/contracts/json';

/** What a hook's time-out adds to our own, so that our deny comes first, and says why. */
export const MARGIN_SECONDS = 60;

interface Common {
  session_id: string;
  cwd?: string;
  permission_mode?: string;
}

export interface ToolUse extends Common {
  hook_event_name: 'PreToolUse';
  tool_name: string;
  tool_input: unknown;
  tool_use_id: string;
  mcp_server?: { name: string };
}

export interface AfterToolUse extends Common {
  hook_event_name: 'PostToolUse' | 'PostToolUseFailure';
  tool_use_id: string;
  error?: string;
}

export interface PromptSubmit extends Common {
  hook_event_name: 'UserPromptSubmit';
  prompt: string;
  source?: string;
}

export interface Ending extends Common {
  hook_event_name: 'Stop' | 'SessionEnd';
}

export type HookInput = ToolUse | AfterToolUse | PromptSubmit | Ending;
export type HookEvent = HookInput['hook_event_name'];

export interface HookOutput {
  continue?: false;
  stopReason?: string;
  decision?: 'block';
  reason?: string;
  /** For the user, not the model. */
  systemMessage?: string;
  hookSpecificOutput?:
    | {
        hookEventName: 'PreToolUse';
        permissionDecision?: 'allow' | 'deny';
        permissionDecisionReason?: string;
        updatedInput?: Record<string, unknown>;
        additionalContext?: string;
      }
    | { hookEventName: 'PostToolUse' | 'PostToolUseFailure' | 'UserPromptSubmit'; additionalContext: string };
}

/** The texts that each event must carry, beside `session_id`. */
const REQUIRED: Record<HookEvent, string[]> = {
  PreToolUse: ['tool_name', 'tool_use_id'],
  PostToolUse: ['tool_use_id'],
  PostToolUseFailure: ['tool_use_id'],
  UserPromptSubmit: ['prompt'],
  Stop: [],
  SessionEnd: [],
};
export const HOOK_EVENTS = Object.keys(REQUIRED) as HookEvent[];

export const eventOf = (input: unknown): HookEvent | undefined =>
  HOOK_EVENTS.find((name) => isJsonObject(input) && name === input.hook_event_name);

export function readHookInput(input: unknown): HookInput | null {
  if (!isJsonObject(input) || typeof input.hook_event_name !== 'string') {
    throw new HoldpointError('The input is not a hook event: it has no "hook_event_name".');
  }
  const event = eventOf(input);
  if (!event) return null;
  const missing = ['session_id', ...REQUIRED[event]].find((name) => typeof input[name] !== 'string');
  if (missing) throw new HoldpointError(`The ${event} event has no "${missing}".`);
  return input as unknown as HookInput;
}

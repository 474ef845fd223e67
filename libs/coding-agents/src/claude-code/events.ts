// The part of Claude Code's hook protocol that we speak. tools/agents checks it against the published types.
import { HoldpointError } from '@holdpoint/client/runner';
import { isJsonObject } from '@holdpoint/contracts/json';

interface Common {
  session_id: string;
  transcript_path?: string;
  prompt_id?: string;
  /** Only in a subagent. */
  agent_id?: string;
  cwd?: string;
  permission_mode?: string;
}

export interface AboutTool extends Common {
  tool_name: string;
  tool_input: unknown;
  mcp_server?: { name: string };
}

export interface ToolUse extends AboutTool {
  hook_event_name: 'PreToolUse';
  tool_use_id: string;
}

export interface PermissionRequest extends AboutTool {
  hook_event_name: 'PermissionRequest';
}

interface AfterToolUse extends AboutTool {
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

export type HookInput = ToolUse | PermissionRequest | AfterToolUse | PromptSubmit | Ending;
export type HookEvent = HookInput['hook_event_name'];

export type DialogDecision =
  | {
      behavior: 'allow';
      updatedInput?: Record<string, unknown>;
      updatedPermissions?: { type: 'setMode'; mode: 'acceptEdits' | 'default'; destination: 'session' }[];
    }
  | { behavior: 'deny'; message: string; interrupt?: boolean };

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
        permissionDecision?: 'allow' | 'deny' | 'ask';
        permissionDecisionReason?: string;
        updatedInput?: Record<string, unknown>;
        additionalContext?: string;
      }
    | { hookEventName: 'PermissionRequest'; decision: DialogDecision }
    | { hookEventName: 'PostToolUse' | 'PostToolUseFailure' | 'UserPromptSubmit'; additionalContext: string };
}

/** The texts that each event must carry, beside `session_id`. */
const REQUIRED: Record<HookEvent, string[]> = {
  PreToolUse: ['tool_name', 'tool_use_id'],
  PermissionRequest: ['tool_name'],
  PostToolUse: ['tool_use_id'],
  PostToolUseFailure: ['tool_use_id'],
  UserPromptSubmit: ['prompt'],
  Stop: [],
  SessionEnd: [],
};
export const HOOK_EVENTS = Object.keys(REQUIRED) as HookEvent[];

/** All that an agent with no terminal needs. */
export type CallEvent = Exclude<HookEvent, 'PermissionRequest'>;
export const CALL_EVENTS = HOOK_EVENTS.filter((event) => event !== 'PermissionRequest');

export const eventOf = (input: unknown): HookEvent | undefined =>
  HOOK_EVENTS.find((name) => isJsonObject(input) && name === input.hook_event_name);

/** Copilot runs a project's Claude Code hooks too. It has hooks of its own, and Claude Code's calls all have an id. */
const isCopilots = (input: object) =>
  Boolean(process.env.COPILOT_CLI) && 'timestamp' in input && !('tool_use_id' in input);

export function readHookInput(input: unknown): HookInput | null {
  if (!isJsonObject(input) || typeof input.hook_event_name !== 'string') {
    throw new HoldpointError('The input is not a hook event: it has no "hook_event_name".');
  }
  const event = eventOf(input);
  if (!event || isCopilots(input)) return null;
  const missing = ['session_id', ...REQUIRED[event]].find((name) => typeof input[name] !== 'string');
  if (missing) throw new HoldpointError(`The ${event} event has no "${missing}".`);
  return input as unknown as HookInput;
}

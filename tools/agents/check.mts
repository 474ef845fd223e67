// Compiles only while the hook and the adapter agree with the published types. It is never run.
import type * as sdk from '@anthropic-ai/claude-agent-sdk';
import type { AskUserQuestionInput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { CommandHook } from '../../libs/coding-agents/src/claude-code/setup';
import type { ClaudeAgentGate, HookMatcher } from '../../libs/coding-agents/src/claude-code/agent-sdk';
import type { HookEvent, HookInput, HookOutput } from '../../libs/coding-agents/src/claude-code/events';

type Fits<Ours extends Theirs, Theirs> = Ours;
/** Assignability overlooks a misspelt optional field, so names are compared too. */
type Names<T> = T extends unknown ? keyof T : never;

type Published<Event> = Extract<sdk.HookInput, { hook_event_name: Event }>;
type Reading<Event, Input = HookInput> = Input extends { hook_event_name: infer Own }
  ? Event extends Own
    ? Input
    : never
  : never;
type Specific<Output extends { hookSpecificOutput?: object }, Event> = Extract<
  Output['hookSpecificOutput'],
  { hookEventName: Event }
>;
type SettingsHook = Extract<
  NonNullable<sdk.Settings['hooks']>[string][number]['hooks'][number],
  { type: 'command' }
>;
type Question = AskUserQuestionInput['questions'][number];

export type Inputs = [
  Fits<HookEvent, sdk.HookEvent>,
  Fits<Published<HookEvent>, HookInput>,
  Fits<Names<Reading<'PreToolUse'>>, keyof sdk.PreToolUseHookInput>,
  Fits<Names<Reading<'PermissionRequest'>>, keyof sdk.PermissionRequestHookInput>,
  Fits<Names<Reading<'PostToolUseFailure'>>, keyof sdk.PostToolUseFailureHookInput>,
  Fits<Names<Reading<'UserPromptSubmit'>>, keyof sdk.UserPromptSubmitHookInput>,
  Fits<Names<Reading<'SessionEnd'>>, keyof sdk.SessionEndHookInput>,
  Fits<'user' | 'sdk', sdk.UserPromptSubmitHookInput['source']>,
  Fits<'plan' | 'dontAsk', sdk.PermissionMode>,
];

export type Outputs = [
  Fits<HookOutput, sdk.SyncHookJSONOutput>,
  Fits<keyof HookOutput, keyof sdk.SyncHookJSONOutput>,
  Fits<keyof Specific<HookOutput, 'PreToolUse'>, keyof sdk.PreToolUseHookSpecificOutput>,
  Fits<
    'additionalContext',
    keyof Specific<sdk.SyncHookJSONOutput, Exclude<HookEvent, 'Stop' | 'SessionEnd' | 'PermissionRequest'>>
  >,
];

export type Questions = [
  Fits<
    Question,
    { question: string; multiSelect: boolean; options: { label: string; description: string }[] }
  >,
  Fits<Record<string, string>, AskUserQuestionInput['answers']>,
];

export type Wiring = [
  Fits<ClaudeAgentGate['hooks'], sdk.Options['hooks']>,
  Fits<keyof HookMatcher, keyof sdk.HookCallbackMatcher>,
  Fits<CommandHook, SettingsHook>,
  Fits<keyof CommandHook, keyof SettingsHook>,
];

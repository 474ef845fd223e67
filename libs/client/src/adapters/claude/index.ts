// What `holdpoint hook claude-code` needs, and no more: it is loaded afresh for every tool call.
export { GateApi } from '../../gate-api';
export { ClaudeGate } from './claude-gate';
export type { Remembered, SessionMemory } from './memory';
export { failure, HOOK_EVENTS, type HookEvent, type HookOutput } from './protocol';

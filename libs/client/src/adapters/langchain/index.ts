export type { GuardToolOptions, ToolCall, ToolCallOptions, WaitForVerdictsOptions } from '../shared/options';
export { guardTools } from './guard-tools';
export { canResume, type HoldpointInterrupt } from './interrupts';

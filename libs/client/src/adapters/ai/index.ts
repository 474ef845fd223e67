export type { GuardToolOptions, ResumeOptions, ToolCall, ToolCallOptions } from '../shared/options';
export { guardTools } from './guard-tools';
export { resume } from './resume';

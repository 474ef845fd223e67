export type { GuardToolOptions, ResumeOptions, ToolCall, ToolCallOptions } from '../shared/options';
export { guardTool } from './guard-tool';
export { resume } from './resume';

export type { GuardToolOptions, ResumeOptions, ToolCall, ToolCallOptions } from '../shared/options';
export {
  type Answer,
  Continuations,
  type ContinuationsOptions,
  type Decided,
  type DecideOptions,
  type Run,
  type Started,
} from './continuations';
export { coordinatorTools } from './coordinator-tools';
export { guardTools } from './guard-tools';
export { resume } from './resume';

export type { Command, Digests, OpenGate, Origin, Refusal } from './commands';
export { decide, type Decided, needsOpenGates } from './decide';
export { SYSTEM } from './draft';
export { nextDue, overdue, secondsAfter } from './due';
export { evolveGate } from './evolve-gate';
export { evolveTask, type TaskFact } from './evolve-task';
export { type GateState, gateView, isOpen, type Scope, type TaskState, taskView } from './state';

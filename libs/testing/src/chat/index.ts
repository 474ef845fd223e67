export type * from './fake-chat';
export { type Fault, Faults } from './faults';
export type * from './request';
export { readSpec } from './specs';
export { aDecision, aGate } from './gates';
export { checkRandomAsks } from './random-asks';
export { SAMPLE_URL, sampleCards } from './samples';

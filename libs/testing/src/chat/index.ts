export type * from './fake-chat';
export { type Fault, Faults } from './faults';
export { readSpec } from './specs';

export { type Carried, carryRemovals, type WayIn } from './carry';
export { reissueFirstTokens, wasIssued } from './first-tokens';
export { limitsNotUnder, openGatesNotUnder } from './key-use';
export { LaterChanges, readAccessEvents } from './later-changes';
export { Operator } from './operator';
export { settleRestoredLog } from './settle';

export { gateService } from './gate-service';
export { Operator } from './operator';
export { gateSchema } from './store/migrations';
export { openGatesNotUnder } from './gates/key-use';
export { reissueFirstTokens, wasIssued } from './restore/first-tokens';
export { settleRestoredLog } from './restore/settle';
export { markStreamsStale } from './restore/streams';
export { type Carried, carryRemovals, type WayIn } from './restore/carry';
export { LaterChanges, readAccessEvents } from './restore/later-changes';

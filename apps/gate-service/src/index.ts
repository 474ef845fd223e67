export { gateService } from './gate-service';
export {
  Operator,
  openGatesNotUnder,
  reissueFirstTokens,
  wasIssued,
  settleRestoredLog,
  type Carried,
  carryRemovals,
  type WayIn,
  LaterChanges,
  readAccessEvents,
} from './operator';
export { gateSchema } from './features';
export { markStreamsStale } from './relay';

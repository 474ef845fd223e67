export {
  gateIdOfEvent,
  headOfEvent,
  inTraceOf,
  linkToRequest,
  resumingEvent,
  traceProcess,
  tracePublish,
} from './events';
export {
  aboutGate,
  activeGateId,
  afterWait,
  annotate,
  asGateId,
  enableTracing,
  foundGate,
  gateIdIn,
  inEntrySpan,
  inOwnTrace,
  inSpan,
  isTracing,
  recordedTraceparent,
  resuming,
  startSpan,
  waitingFirst,
  withGate,
} from './spans';
export { sharedBy, traceStatement } from './statements';
export {
  activeTraceparent,
  currentTraceparent,
  isSampled,
  outsideTrace,
  parseTraceparent,
  withTraceparent,
} from './traceparent';

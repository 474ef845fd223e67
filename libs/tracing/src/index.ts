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

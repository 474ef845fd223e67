export {
  currentTraceparent,
  inSpan,
  inSpan as traced,
  parseTraceparent,
  withTraceparent,
} from '@holdpoint/tracing';

export * from './connect-bus';
export { Logger } from './logger';
export { Metrics } from './metrics/metrics';
export { Readiness } from './readiness';
export { Repeater } from './repeater';
export * from './service';
export { DatabaseUrl, type Environment, readSettings } from './settings';
export { untilSignalled } from './signals';
export { startTelemetry } from './telemetry';

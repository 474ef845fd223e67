export { currentTraceparent, inSpan, withTraceparent } from '@holdpoint/bus';
export { Logger } from './logger';
export { Readiness } from './readiness';
export { Repeater } from './repeater';
export { type RunningService, type ServiceDefinition, type StartOptions, startService } from './service';
export { DatabaseUrl, type Environment, readSettings } from './settings';
export { untilSignalled } from './signals';
export { startTelemetry } from './telemetry';

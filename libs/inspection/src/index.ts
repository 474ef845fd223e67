export { inspectCall } from './inspect-call';

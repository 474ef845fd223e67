export { statusOf } from './child';
export { RunnerProgress } from './progress';
export { runGuarded } from './run-guarded';
export { assertUtf8Arguments } from './utf8';

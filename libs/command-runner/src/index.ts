export { statusOf } from './child';
export { runGuarded, type RunnerProgress } from './run-guarded';
export { assertUtf8Arguments } from './utf8';

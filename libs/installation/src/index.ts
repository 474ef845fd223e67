// Loads no service, since telemetry must start before `pg` and `http` are loaded.
export { serve } from './run/serve';
export { type RunOptions } from './run/address';
export { type Started, up } from './run/up';
export { loadDefinition } from './services';

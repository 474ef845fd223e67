export type { GateOptions } from './connection';
export { listen, type ListenOptions } from './http/listen';
export { type Remote, remoteAt } from './http/remote-address';
export { serveProxy } from './stdio/serve';

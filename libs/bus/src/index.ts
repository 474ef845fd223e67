export * from './bus';
export { withinMs } from './deadline';
export { InProcessBroker } from './in-process/in-process-broker';
export { InProcessBus } from './in-process/in-process-bus';
export type { Bookmark, StreamStore } from './in-process/stream-store';
export { NatsBus } from './nats/nats-bus';
export { Unprocessable } from './transport/batch';
export { JetStreamTransport, RethrowFilter } from './transport/jetstream-transport';

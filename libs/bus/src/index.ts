export * from './bus';
export { withinMs } from './deadline';
export { NatsBus } from './nats/nats-bus';
export { currentTraceparent, inSpan, withTraceparent } from './tracing';
export { Unprocessable } from './transport/batch';
export { JetStreamTransport, RethrowFilter } from './transport/jetstream-transport';

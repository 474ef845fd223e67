export { startEmbeddedBus } from './embedded-bus';
export { AllowErasure1798000000002, eraseStream, TOMBSTONE } from './erasure';
export { LogWriter, type NewEvent } from './log-writer';
export { CreateLog1798000000000 } from './migration';
export {
  type LogRange,
  NOW,
  PAGE_BYTES,
  readHeads,
  readLog,
  readStreams,
  type StoredEvent,
  streamVersion,
} from './read';
export { Relay } from './relay';
export { isOutage, SharedCommits } from './shared-commits';

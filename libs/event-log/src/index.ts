export { startEmbeddedBus } from './embedded-bus';
export { eraseStream, TOMBSTONE } from './erasure';
export { LogWriter, type NewEvent } from './log-writer';
export { LOG_TABLES } from './migration';
export { TIME_OF_BODY } from './packing';
export { pruneNamed, readLastPruned, readNeeded, readPrunedBefore } from './pruning';
export {
  type LogRange,
  NOW,
  PAGE_BYTES,
  PRUNED,
  readHeads,
  readLog,
  readStreams,
  type StoredEvent,
  streamVersion,
} from './read';
export { refillAfter, Relay } from './relay';
export { isOutage, SharedCommits } from './shared-commits';

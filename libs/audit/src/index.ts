export { erasedBy, isTombstoneLine, leafOf, readEntry } from './entry';
export { Fault } from './fault';
export { type Chunks, linesOf } from './lines';
export { type Checkpoint, largestSize, openNote, readNotes, signCheckpoint } from './signing/checkpoint';
export {
  deriveSignerKey,
  readVerifierKey,
  renameKey,
  type SignerKey,
  type VerifierKey,
} from './signing/keys';
export { HASH_BYTES, joinSubtrees, rootOf } from './tree/hash';
export {
  consistencyPath,
  inclusionPath,
  isConsistent,
  isIncluded,
  type Span,
  subtreesOf,
} from './tree/proofs';
export { type ExportReport, verifyExport } from './verify/export';
export { prunedBy } from './verify/prunings';
export { isReceipt, verifyReceipt } from './verify/receipt';
export { describeRestore } from './verify/restores';
export { Tombstones } from './verify/tombstones';

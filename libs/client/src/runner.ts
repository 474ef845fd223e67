// The parts that Holdpoint's own runners are built from. Not published, and light: a hook loads it for every tool call.
export { HoldpointError } from './errors';
export { GateApi } from './gate-api';
export { type FileToAttach, readAttachments } from './guard/attachments';
export { Attempt } from './guard/attempt';
export { GateError, obstacleOf, RejectedError, TaskStoppedError } from './guard/gate-errors';
export { admitSettled } from './guard/guard';
export { approvalNotes } from './guard/notes';
export type { Observation } from './guard/observation';
export type { OfferStore } from './guard/offers';
export { persist } from './retry';
export { Watchdog } from './time';

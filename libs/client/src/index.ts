export type {
  Absence,
  Agent,
  Ask,
  AuditState,
  Continuation,
  Decision,
  DecisionRequest,
  DelegationReceipt,
  Gate,
  GateStatus,
  Grant,
  Group,
  Kind,
  LoggedEvent,
  Me,
  Message,
  OutcomeRequest,
  Consequences,
  ErasedGate,
  Effect,
  LastingGrant,
  ListedToken,
  Page,
  Person,
  PolicyVersion,
  Problem,
  ProblemCode,
  Receipt,
  Restart,
  RestartedTask,
  RestartRequest,
  Task,
  TaskContinuation,
  Token,
  Webhook,
  WebhookDelivery,
} from '@holdpoint/contracts';
export { ExactNumber } from '@holdpoint/contracts/json';
export {
  ApiError,
  AttachmentError,
  ConfigurationError,
  HoldpointError,
  isTransient,
  UnexpectedResponseError,
  UnreachableError,
} from './errors';
export { type CoordinatorTool, type CoordinatorToolOptions, coordinatorTools } from './coordinator-tools';
export type { CoordinatedFilter } from './delegation-api';
export type { EventOptions } from './feed';
export { Holdpoint } from './holdpoint';
export type * from './inputs';
export type { Listing } from './listing';
export type { RestartOptions } from './restart-api';
export type { Retry } from './retry';
export type { HoldpointOptions } from './settings';
export {
  AlreadyClaimedError,
  CallChangedError,
  ExpiredError,
  GateError,
  NotClaimableError,
  RejectedError,
  TaskStoppedError,
  WithdrawnError,
} from './guard/gate-errors';
export type { Action } from './guard/guard';
export { approvalNotes } from './guard/notes';
export type { TakeOffer } from './guard/offers';
export type { AskOptions, GuardOptions } from './guard/options';
export type { DeliveryFilter } from './api';

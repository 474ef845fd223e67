export type { ClaimGate, Command, Digests, LimitUse, OpenGate, Origin } from './commands';
export { whyNotCoordinated } from './coordinator';
export { coveredBy, isAway } from './cover';
export { decide, type Decided, needsOpenGates } from './decide';
export { SYSTEM } from './draft';
export { nextDue, overdue, secondsAfter } from './due';
export { evolveGate } from './evolve-gate';
export { evolveTask, type TaskFact } from './evolve-task';
export { evolveLastingGrant, isLive, lastingGrantIdsIn, whyNoLastingGrant } from './lasting';
export { type GateState, gateView, isOpen, type Scope, type TaskState, taskView } from './state';
export { seatOf, votesNeeded, whyBarred, whyOutOfReach } from './authority';
export { showsNewDanger } from './offer';
export { isSame } from './refusals';
export { isMaskedPrompt } from './restart';
export { suitsTerminal } from './terminal';
export { dependsOnRoster } from './recheck';
export {
  approversOf,
  groupsOf,
  isKnownAs,
  mayApproveFor,
  peopleMeantBy,
  type Roster,
  voterOf,
  whyUnmeetable,
} from './roster';

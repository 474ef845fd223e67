export { collect } from './collect';
export { CommandError } from './errors';
export { execute, requestOf, type Result } from './execute';
export { feedSession } from './follow/feed';
export { FollowSession, type Screen, type Ticket } from './follow/session';
export {
  type Command,
  FILTERS,
  firstWord,
  isCommand,
  looksLikeCommand,
  parseArguments,
  parseLine,
  USAGE,
} from './grammar/command';
export { type ApprovalExtras, MODES } from './grammar/flags';
export { parseAnswer, parseReply } from './grammar/reply';
export { type Argument, argumentsOf, patchOf, retyped } from './grammar/suggest';
export { whyHeld } from './held';
export { wasTaskNoteMasked, wasVoteMasked } from './masked-note';
export { askLines, askSummary } from './render/ask';
export { delegateWaits, noticeFailure, receiptStanding } from './render/delegation';
export { eventLines } from './render/event';
export { awaited, decisionDetails, standing } from './render/fate';
export { ENFORCEMENTS, reasonsOf } from './render/gate';
export {
  effectLine,
  everyTaskIn,
  grantGiven,
  lastingOffer,
  scopeOf,
  uncoveredOf,
  UNTIL_IT_LAPSES,
} from './render/grants';
export { ALSO_AT_TERMINAL, atTerminal } from './render/terminal';
export { changeLines, offeredChanges, offerStanding, revisionWords } from './render/offer';
export { afterHalt, partsOf } from './render/restart';
export { toolParts, whyOmitted } from './render/tool';
export { outline } from './render/value';
export {
  byWhom,
  lengthOfTime,
  moment,
  nameOf,
  shellWords,
  since,
  taskName,
  until,
  whyWithdrawn,
} from './render/words';
export { cell, csvOf } from './report/csv';
export { approversOf, erasedAmong, prunedNote } from './report/gates';
export { resolveGate, resolveTask, theOnly } from './resolve';
export { escapeJson, type Span, type Style } from './text/escape';
export { BAR, cut, field, fieldOf, indented, quoted, table, verbatim, wrapped } from './text/layout';
export * from './text/line';
export { eraseGate, eraseTask, search, SEARCH_RULES } from './find';

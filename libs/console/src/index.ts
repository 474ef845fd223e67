export { decide } from './decide';
export { CommandError } from './errors';
export { type ApprovalExtras, execute } from './execute';
export { feedSession } from './follow/feed';
export { FollowSession, type Screen, type Ticket } from './follow/session';
export {
  type Command,
  FILTERS,
  firstWord,
  isCommand,
  parseArguments,
  parseLine,
  USAGE,
} from './grammar/command';
export { parseAnswer, parseReply } from './grammar/reply';
export { wasTaskNoteMasked, wasVoteMasked } from './masked-note';
export { askLines, askSummary } from './render/ask';
export { eventLines } from './render/event';
export { awaited, decisionDetails, standing } from './render/fate';
export { ENFORCEMENTS } from './render/gate';
export { toolParts } from './render/tool';
export { outline } from './render/value';
export {
  byWhom,
  lengthOfTime,
  moment,
  nameOf,
  scopeOf,
  shellWords,
  since,
  taskName,
  until,
  whyWithdrawn,
} from './render/words';
export { resolveGate, resolveTask, theOnly } from './resolve';
export { escapeJson, type Span, type Style, styled } from './text/escape';
export { BAR, cut, field, fieldOf, indented, quoted, table, wrapped } from './text/layout';
export * from './text/line';

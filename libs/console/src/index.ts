export { CommandError } from './errors';
export { resolveGate, resolveTask, theOnly } from './resolve';
export { escapeJson, type Span, type Style } from './text/escape';
export { cut, field, fieldOf, indented, quoted, table, wrapped } from './text/layout';
export {
  bad,
  code,
  count,
  faint,
  good,
  idOf,
  type Line,
  line,
  type Part,
  shortId,
  strong,
  textOf,
  warning,
} from './text/line';
export { type ApprovalExtras, execute } from './execute';
export { feedSession } from './follow/feed';
export { FollowSession, type Screen, type Ticket } from './follow/session';
export { type Command, parseArguments } from './grammar/command';
export { askSummary } from './render/ask';
export { awaited, decisionDetails, standing } from './render/fate';
export { moment, scopeOf, shellWords, since, taskName, until } from './render/words';

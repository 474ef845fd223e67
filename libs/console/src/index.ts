export { CommandError } from './errors';
export { resolveGate, resolveTask, theOnly } from './resolve';
export { escapeJson, type Span, type Style, styled } from './text/escape';
export { cut, field, fieldOf, indented, quoted, table, wrapped } from './text/layout';
export * from './text/line';

// Postgres's part in a trace. A span has one parent, so a statement that serves several callers is shown to each.
import { type Context, context, createContextKey, ROOT_CONTEXT, SpanKind } from '@opentelemetry/api';
import { during, isRecorded, isTracing, startSpan } from './spans';

const SHARING = createContextKey('holdpoint sharing');

interface Sharing {
  recorded: readonly Context[];
  count: number;
}

/** Runs what several callers wait for. Each is what `context.active()` gave when it asked. */
export function sharedBy<T>(callers: readonly Context[], work: () => T): T {
  if (callers.length === 1) return context.with(callers[0]!, work);
  const recorded = isTracing() ? callers.filter((caller) => isRecorded(caller)) : [];
  const sharing: Sharing = { recorded, count: callers.length };
  return context.with(recorded.length > 0 ? ROOT_CONTEXT.setValue(SHARING, sharing) : ROOT_CONTEXT, work);
}

/** `text` is exported as it is, so every value must be a parameter. */
export function traceStatement<T>(text: string, run: () => Promise<T>): Promise<T> {
  if (!isTracing()) return run();
  const active = context.active();
  const sharing = active.getValue(SHARING) as Sharing | undefined;
  const callers = sharing?.recorded ?? (isRecorded(active) ? [active] : []);
  if (callers.length === 0) return run();
  const name = summaryOf(text);
  const attributes = {
    'db.system.name': 'postgresql',
    'db.query.summary': name,
    'db.query.text': text.replace(/\s+/g, ' ').trim(),
    'holdpoint.shared_by': sharing?.count,
  };
  const spans = callers.map((caller) => startSpan(name, { kind: SpanKind.CLIENT, attributes }, caller));
  return during(spans, run);
}

/** Such as `INSERT gate.events`. Tables are always written with their schema. */
function summaryOf(text: string): string {
  const [, write, target] =
    /\b(INSERT) INTO (\w+\.\w+)/.exec(text) ?? /\b(UPDATE|DELETE)(?: FROM)? (\w+\.\w+)/.exec(text) ?? [];
  if (write) return `${write} ${target}`;
  const source = /\b(?:FROM|JOIN) (\w+\.\w+)/.exec(text)?.[1];
  return source ? `SELECT ${source}` : (/\w+/.exec(text)?.[0] ?? 'postgresql');
}

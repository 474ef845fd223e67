// W3C trace context. It works with tracing off too, because every event has a traceparent.
import { randomUUID } from 'node:crypto';
import { context, isSpanContextValid, ROOT_CONTEXT, type SpanContext, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';

const TRACEPARENT = /^(?!ff)([\da-f]{2})-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(-|$)/;
const SAMPLED = 1;

export const isSampled = (span: SpanContext | undefined): boolean =>
  span !== undefined && (span.traceFlags & SAMPLED) === SAMPLED;

export function parseTraceparent(traceparent: string | null | undefined): SpanContext | undefined {
  if (!traceparent) return undefined;
  const [, version, traceId = '', spanId = '', flags = '', more] = TRACEPARENT.exec(traceparent) ?? [];
  // Only later versions may add fields.
  if (version === '00' && more) return undefined;
  const parent = { traceId, spanId, traceFlags: parseInt(flags, 16) & SAMPLED, isRemote: true };
  return isSpanContextValid(parent) ? parent : undefined;
}

/** Undefined outside any trace. */
export function activeTraceparent(): string | undefined {
  const span = trace.getActiveSpan()?.spanContext();
  if (!span || !isSpanContextValid(span)) return undefined;
  return `00-${span.traceId}-${span.spanId}-0${span.traceFlags & SAMPLED}`;
}

/** Always valid: outside any trace it names a new one, which is not sampled. */
export function currentTraceparent(): string {
  return activeTraceparent() ?? `00-${randomHex()}-${randomHex().slice(16)}-00`;
}

// Far cheaper than randomBytes, since Node draws the entropy for UUIDs in bulk.
const randomHex = () => randomUUID().replaceAll('-', '');

let hasContextManager = false;

/** Runs `work` as part of a caller's trace. With none, or a malformed one, it runs outside any trace. */
export function withTraceparent<T>(traceparent: string | undefined, work: () => T): T {
  const parent = parseTraceparent(traceparent);
  if (!parent) return outsideTrace(work);
  if (!hasContextManager) {
    // Following async context slows every promise, so it waits for the first trace. The SDK's manager, if any, stays.
    context.setGlobalContextManager(new AsyncLocalStorageContextManager());
    hasContextManager = true;
  }
  return context.with(trace.setSpanContext(ROOT_CONTEXT, parent), work);
}

export function outsideTrace<T>(work: () => T): T {
  return context.active() === ROOT_CONTEXT ? work() : context.with(ROOT_CONTEXT, work);
}

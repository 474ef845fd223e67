import { randomBytes } from 'node:crypto';
import { ProblemError } from '@holdpoint/contracts';
import {
  type Attributes,
  context,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { PlainContextManager } from './context-manager';

const TRACEPARENT = /^(?!ff)([\da-f]{2})-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(-|$)/;
const SAMPLED = 1;

export function parseTraceparent(traceparent: string | undefined): SpanContext | undefined {
  const [, version, traceId = '', spanId = '', flags = '', more] = TRACEPARENT.exec(traceparent ?? '') ?? [];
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
  const active = activeTraceparent();
  if (active) return active;
  const random = randomBytes(24).toString('hex');
  return `00-${random.slice(0, 32)}-${random.slice(32)}-00`;
}

let hasContextManager = false;

/** Runs `work` as part of that trace. With none, or a malformed one, it runs outside any trace. */
export function withTraceparent<T>(traceparent: string | undefined, work: () => T): T {
  const parent = parseTraceparent(traceparent);
  if (!parent) return trace.getActiveSpan() ? context.with(ROOT_CONTEXT, work) : work();
  if (!hasContextManager) {
    // Following async context slows every promise, so it waits for the first trace. The SDK's manager, if any, stays.
    context.setGlobalContextManager(new PlainContextManager());
    hasContextManager = true;
  }
  return context.with(trace.setSpanContext(ROOT_CONTEXT, parent), work);
}

export function inSpan<T>(
  name: string,
  attributes: Attributes,
  work: (span: Span) => T | Promise<T>,
): Promise<T> {
  return traced(name, { attributes }, work);
}

/** A failure is recorded by its kind alone, because a message may quote a payload. */
export function traced<T>(
  name: string,
  options: SpanOptions,
  work: (span: Span) => T | Promise<T>,
): Promise<T> {
  return trace.getTracer('holdpoint').startActiveSpan(name, options, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      const problem = error instanceof ProblemError ? error.problem : undefined;
      span.setAttribute('error.type', problem?.code ?? (error instanceof Error ? error.name : '_OTHER'));
      if (!problem || problem.status >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}

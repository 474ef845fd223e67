import { fromEnvironment } from './settings';

// Where OpenTelemetry's API keeps itself, so that its copies find each other. Reading it needs no dependency.
const API = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const TRACEPARENT = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

interface Span {
  spanContext(): {
    traceId: string;
    spanId: string;
    traceFlags: number;
    traceState?: { serialize(): string };
  };
}

interface Registry {
  [API]?: { context?: { active(): { getValue(key: symbol): Span | undefined } } };
}

/** The runner's current span, or else the one that started this process. Baggage is never sent. */
export function traceHeaders(): Record<string, string> {
  const span = (globalThis as Registry)[API]?.context?.active().getValue(SPAN)?.spanContext();
  const own = span && `00-${span.traceId}-${span.spanId}-0${span.traceFlags & 1}`;
  const traceparent = [own, fromEnvironment('TRACEPARENT')].find((each) => each && TRACEPARENT.test(each));
  if (!traceparent) return {};
  const tracestate = traceparent === own ? span?.traceState?.serialize() : undefined;
  return tracestate ? { traceparent, tracestate } : { traceparent };
}

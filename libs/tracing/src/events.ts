// An event's way through JetStream. Its publish and each consumer's work are children of the span that wrote it.
import { isGateEvent, type LoggedEvent } from '@holdpoint/contracts';
import { type Context, context, type Span, SpanKind, trace } from '@opentelemetry/api';
import { during, isRecorded, isTracing, resuming, startSpan, storedContext } from './spans';
import { sharedBy } from './statements';
import { outsideTrace, parseTraceparent } from './traceparent';

type Head = Pick<LoggedEvent, 'type' | 'subject' | 'workspace' | 'position' | 'traceparent'>;

const ALSO_ABOUT_A_GATE = [
  'holdpoint.card.reported.v1',
  'holdpoint.content.erased.v1',
  'holdpoint.decision.refused.v1',
];
const processing = new WeakMap<object, Context>();
const linked = new WeakMap<Span, Set<string>>();

export const gateIdOfEvent = (event: Pick<Head, 'type' | 'subject'>): string | undefined =>
  isGateEvent(event) || ALSO_ABOUT_A_GATE.includes(event.type) ? event.subject : undefined;

/** Reads a stored event up to its data, which comes last and may be large. Undefined for a tombstone. */
export function headOfEvent(body: string): Head | undefined {
  const end = body.indexOf(',"data":');
  try {
    return end < 0 ? undefined : (JSON.parse(`${body.slice(0, end)}}`) as Head);
  } catch {
    // Tracing must not be what stops at a damaged row.
    return undefined;
  }
}

export function tracePublish<T>(events: readonly { body: string }[], publish: () => Promise<T>): Promise<T> {
  if (!isTracing()) return publish();
  const spans = events.flatMap(({ body }) => {
    const head = headOfEvent(body);
    return (head && spanOf('publish', head, events.length)) ?? [];
  });
  return during(spans, publish);
}

/** Each event of the batch gets a span in its own trace, and the handler's statements show under each. */
export function traceProcess<T>(
  service: string,
  events: readonly Head[],
  handle: () => Promise<T>,
): Promise<T> {
  if (!isTracing()) return outsideTrace(handle);
  const spans: Span[] = [];
  const contexts = events.map((event) => {
    const span = spanOf('process', event, events.length, service);
    if (span) spans.push(span);
    const within = span ? trace.setSpan(contextOf(event), span) : contextOf(event);
    processing.set(event, within);
    return within;
  });
  return during(spans, () => sharedBy(contexts, handle));
}

/** For the part of a batch's work that is about one of its events. */
export function inTraceOf<T>(event: Head, work: () => T): T {
  const within = processing.get(event);
  return within ? context.with(within, work) : work();
}

/** Takes up the trace of an event, given its stored text. */
export function resumingEvent<T>(body: string, work: () => T): T {
  const head = isTracing() ? headOfEvent(body) : undefined;
  return resuming(head?.traceparent, head && gateIdOfEvent(head), work);
}

/** Links the current span to the one that opened a gate, given the stored text of the gate's first event. */
export function linkToRequest(body: string | undefined): void {
  const span = isTracing() ? trace.getActiveSpan() : undefined;
  if (!body || !span?.isRecording()) return;
  const head = headOfEvent(body);
  const request = parseTraceparent(head?.traceparent);
  const known = linked.get(span) ?? new Set([span.spanContext().spanId]);
  // A command may write several events, and may be run again.
  if (!head || !request || known.has(request.spanId)) return;
  linked.set(span, known.add(request.spanId));
  span.addLink({ context: request, attributes: { 'holdpoint.gate.id': head.subject } });
}

const contextOf = (event: Head) => storedContext(event.traceparent, gateIdOfEvent(event));

function spanOf(step: 'publish' | 'process', event: Head, count: number, service?: string): Span | undefined {
  const within = contextOf(event);
  if (!isRecorded(within)) return undefined;
  const attributes = {
    'messaging.system': 'nats',
    'messaging.operation.name': step,
    'messaging.consumer.group.name': service,
    'messaging.batch.message_count': count,
    'cloudevents.event_type': event.type,
    'holdpoint.workspace': event.workspace,
    'holdpoint.position': event.position,
  };
  const kind = step === 'publish' ? SpanKind.PRODUCER : SpanKind.CONSUMER;
  return startSpan(`${step} ${event.type}`, { kind, attributes }, within);
}

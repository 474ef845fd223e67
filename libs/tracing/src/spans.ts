// Every span is made here, and none by patching a library, so a span holds only what its caller names.
import { ProblemError } from '@holdpoint/contracts';
import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { activeTraceparent, isSampled, outsideTrace, parseTraceparent } from './traceparent';

const GATE = createContextKey('holdpoint gate');
const AFTER_WAIT = createContextKey('holdpoint span after a wait');
const GATE_ATTRIBUTE = 'holdpoint.gate.id';
const GATE_ID = /^[\da-hjkmnp-tv-z]{24}$/;

let isOn = false;

/** Called once an SDK exports spans. Until then each function here only runs its work. */
export function enableTracing(): void {
  isOn = true;
}

export const isTracing = (): boolean => isOn;

export const isRecorded = (within: Context = context.active()): boolean =>
  isOn && isSampled(trace.getSpanContext(within));

/** To store with work that is put off, for `resuming`. */
export const recordedTraceparent = (): string | undefined => (isRecorded() ? activeTraceparent() : undefined);

/** Anything else in the place of an id is a caller's text, which may be a secret. */
export const asGateId = (value: unknown): string | undefined =>
  typeof value === 'string' && GATE_ID.test(value) ? value : undefined;

/** Of an HTTP request whose route names a gate. */
export const gateIdIn = (request: { routeOptions: { url?: string }; params: unknown }): string | undefined =>
  request.routeOptions.url?.startsWith('/v1/gates/:id')
    ? asGateId((request.params as { id: string }).id)
    : undefined;

export const activeGateId = (): string | undefined => context.active().getValue(GATE) as string | undefined;

export function withGate(within: Context, gateId: unknown): Context {
  return asGateId(gateId) ? within.setValue(GATE, gateId) : within;
}

/** Gives the gate's id to the spans and log lines of `work`. */
export function aboutGate<T>(gateId: unknown, work: () => T): T {
  return isOn ? context.with(withGate(context.active(), gateId), work) : work();
}

/** As `aboutGate`, for when the current span began before its gate was known. */
export function foundGate<T>(gateId: unknown, work: () => T): T {
  if (isOn) annotate({ [GATE_ATTRIBUTE]: asGateId(gateId) });
  return aboutGate(gateId, work);
}

export function annotate(attributes: Attributes): void {
  trace.getActiveSpan()?.setAttributes(attributes);
}

/** A step of the current trace. Outside one, as in background work, there is no span. */
export function inSpan<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T> {
  return isOn && isRecorded() ? run(name, options, context.active(), work) : work();
}

/** Where work comes in. It continues its caller's trace or starts one, and the sampler has its say. */
export function inEntrySpan<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T> {
  return isOn ? run(name, { kind: SpanKind.SERVER, ...options }, context.active(), work) : work();
}

/** For work that may wait for a person first. Its entry span is put off until `afterWait`. */
export function waitingFirst<T>(name: string, options: SpanOptions, within: Context, work: () => T): T {
  if (!isOn) return work();
  const begin = (rest: () => Promise<unknown>) =>
    context.with(within, () => inEntrySpan(name, options, rest));
  return outsideTrace(() => context.with(context.active().setValue(AFTER_WAIT, begin), work));
}

export function afterWait<T>(rest: () => Promise<T>): Promise<T> {
  const begin = context.active().getValue(AFTER_WAIT) as ((work: typeof rest) => Promise<T>) | undefined;
  return begin ? begin(rest) : rest();
}

/** Starts a trace, whatever the current one is. */
export function inOwnTrace<T>(name: string, gateId: string | undefined, work: () => Promise<T>): Promise<T> {
  return isOn ? run(name, {}, withGate(ROOT_CONTEXT, gateId), work) : work();
}

/** Takes up a trace whose traceparent was stored, if it is a recorded one. */
export function resuming<T>(traceparent: string | null | undefined, gateId: unknown, work: () => T): T {
  if (!isOn) return outsideTrace(work);
  return context.with(storedContext(traceparent, gateId), work);
}

export function storedContext(traceparent: string | null | undefined, gateId: unknown): Context {
  const parent = parseTraceparent(traceparent);
  return withGate(
    parent && isSampled(parent) ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    gateId,
  );
}

export function startSpan(name: string, options: SpanOptions, within: Context): Span {
  const attributes = { ...options.attributes, [GATE_ATTRIBUTE]: within.getValue(GATE) as string | undefined };
  return trace.getTracer('holdpoint').startSpan(name, { ...options, attributes }, within);
}

/** Ends the spans when `work` does. A failure is recorded by its kind alone, because a message may quote a payload. */
export async function during<T>(spans: readonly Span[], work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isRefusal = error instanceof ProblemError && error.problem.status < 500;
    for (const span of spans) {
      span.setAttribute('error.type', kindOf(error));
      if (!isRefusal) span.setStatus({ code: SpanStatusCode.ERROR });
    }
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

function run<T>(name: string, options: SpanOptions, within: Context, work: () => Promise<T>): Promise<T> {
  const span = startSpan(name, options, within);
  return during([span], () => context.with(trace.setSpan(within, span), work));
}

/** A problem's code, a SQLSTATE, a system error's code, a chat failure's kind, or else the class. */
function kindOf(error: unknown): string {
  const { code, kind, name } = (error ?? {}) as Record<string, unknown>;
  const isWord = (value: unknown): value is string => typeof value === 'string' && /^\w{1,40}$/.test(value);
  return [code, kind, name].find(isWord) ?? '_OTHER';
}

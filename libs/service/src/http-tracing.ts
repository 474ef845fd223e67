import { ROUTES } from '@holdpoint/contracts';
import {
  gateIdIn,
  isTracing,
  outsideTrace,
  startSpan,
  waitingFirst,
  withGate,
  withTraceparent,
} from '@holdpoint/tracing';
import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** Fastify's first hook. A span names the route, never the URL: a path or a query can hold a user's text. */
export function traceRequest(request: FastifyRequest, reply: FastifyReply, handle: () => void): void {
  const { method, headers } = request;
  // A runner whose HTTP library is instrumented sends two. The last is that library's, and the nearer parent.
  const traceparent = headers.traceparent?.toString().split(',').at(-1)?.trim();
  if (!isTracing()) return traceparent ? withTraceparent(traceparent, handle) : handle();

  // A chat account's call is injected, and so comes in the trace of its tap.
  const caller = propagation.extract(context.active(), { ...headers, traceparent });
  const route = request.routeOptions.url ?? '';
  const name = `${method} ${route}`;
  // Pages and runners read all the time, so a read joins a trace but starts none.
  const isIdleRead = (method === 'GET' || method === 'HEAD') && !trace.getSpanContext(caller);
  if (!route.startsWith('/v1/') || isIdleRead) return outsideTrace(handle);

  const within = withGate(caller, gateIdIn(request));
  const attributes = { 'http.request.method': method, 'http.route': route };
  if (waits(name, request)) return waitingFirst(name, { attributes }, within, handle);
  const span = startSpan(name, { kind: SpanKind.SERVER, attributes }, within);
  const response = reply.raw;
  const end = () => {
    if (!span.isRecording()) return;
    if (!response.writableEnded) span.setAttribute('error.type', 'caller_left');
    else span.setAttribute('http.response.status_code', response.statusCode);
    if (response.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end();
  };
  response.once('finish', end).once('close', end);
  context.with(trace.setSpan(within, span), handle);
}

/** A long poll or the feed lasts as long as a person thinks. */
const waits = (name: string, { query }: FastifyRequest): boolean =>
  name === ROUTES.followEvents.at || Number((query as { wait?: string }).wait ?? 0) !== 0;

import { activeGateId } from '@holdpoint/tracing';
import { isSpanContextValid, trace } from '@opentelemetry/api';
import { type DestinationStream, type Logger as Pino, pino } from 'pino';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const MAX_CAUSES = 5;

/** Writes a line of JSON for each call. Pass an error as `{ err }`. */
export class Logger {
  private constructor(private readonly lines: Pino) {}

  static create(
    service: string,
    level: LogLevel = 'info',
    destination: DestinationStream = process.stderr,
  ): Logger {
    const options = {
      level,
      base: { service },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label: string) => ({ level: label }) },
      serializers: { err: (error: unknown) => describeError(error) },
      mixin: () => ({ ...activeSpanIds(), gateId: activeGateId() }),
    };
    return new Logger(pino(options, destination));
  }

  debug(fields: object, message: string): void {
    this.lines.debug(fields, message);
  }

  info(fields: object, message: string): void {
    this.lines.info(fields, message);
  }

  warn(fields: object, message: string): void {
    this.lines.warn(fields, message);
  }

  error(fields: object, message: string): void {
    this.lines.error(fields, message);
  }

  child(fields: object): Logger {
    return new Logger(this.lines.child(fields));
  }
}

function activeSpanIds(): object {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? { trace_id: span.traceId, span_id: span.spanId } : {};
}

/** Only these fields: pg's errors carry row data, and an HTTP client's carry the request. */
function describeError(error: unknown, depth = 0): object {
  if (typeof error !== 'object' || error === null) return { message: String(error) };
  const { name, message, code, stack, cause } = error as Record<string, unknown>;
  return {
    name: plain(name),
    message: plain(message),
    code: plain(code),
    stack: plain(stack),
    cause: cause === undefined || depth === MAX_CAUSES ? undefined : describeError(cause, depth + 1),
  };
}

const plain = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? value : undefined;

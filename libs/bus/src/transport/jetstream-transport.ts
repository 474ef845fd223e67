import { catchUp, type Command, COMMANDS, retryParked } from '@holdpoint/contracts';
import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';
import type { Answerer, Bus } from '../bus';
import { withinMs } from '../deadline';
import { type Consumption, type EventRoute, handleFromLog, retry } from './batch';
import { Supervisor } from './supervisor';

const DEFAULT_GRACE_MS = 10_000;

/** Install it with the transport. Nest's own filter logs an error whole and hands on only "Internal server error". */
@Catch()
export class RethrowFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/**
 * Serves `@MessagePattern(COMMANDS.x.subject)`, whose payload is the parsed request, and `@EventPattern(type)` or
 * `@EventPattern('prefix.*')`, whose payload is a batch of one workspace's events. Events come at least once, in
 * any order. A handler that throws is tried again until it works, unless it throws `Unprocessable`.
 */
export class JetStreamTransport extends Server implements CustomTransportStrategy {
  private readonly answerers: Answerer[] = [];
  private readonly stopping = new AbortController();
  private supervisor: Supervisor | undefined;
  private closing: Promise<boolean> | undefined;

  constructor(
    private readonly options: { bus: Bus } & Pick<Consumption, 'service' | 'logger' | 'onConsumed'>,
  ) {
    super();
  }

  /** Whether it has event handlers. Known once it listens. */
  get isConsumer(): boolean {
    return this.supervisor !== undefined;
  }

  listen(callback: (error?: unknown) => void): void {
    this.start().then(() => callback(), callback);
  }

  /** Takes no more messages and waits for those under way. Resolves to whether they finished within `graceMs`. */
  close(graceMs = DEFAULT_GRACE_MS): Promise<boolean> {
    this.stopping.abort();
    return (this.closing ??= withinMs(
      graceMs,
      Promise.all([this.supervisor?.stop(), ...this.answerers.map((answerer) => answerer.drain())]),
    ));
  }

  on(): never {
    throw new Error('This transport has no events of its own. Use Bus.onReconnect.');
  }

  unwrap<T>(): T {
    return this.options.bus as T;
  }

  private async start(): Promise<void> {
    const { bus, ...given } = this.options;
    const { service } = given;
    const routes: EventRoute[] = [];
    for (const [pattern, handler] of this.getHandlers()) {
      const handle = (payload: unknown) => call(handler, payload);
      if (handler.isEventHandler) routes.push({ pattern: eventPattern(pattern), handle });
      else this.answerers.push(await bus.answer(commandOf(pattern), handle));
    }
    if (routes.length === 0) return;
    this.answerers.push(
      await bus.answer(retryParked(service), async ({ event }) => ({ reason: await retry(routes, event) })),
      await bus.answer(catchUp(service), async ({ events }) => ({
        parked: await handleFromLog(routes, events),
      })),
    );
    this.supervisor = new Supervisor(bus, {
      ...given,
      routes,
      keepParked: (workspace, events) => bus.request(COMMANDS.parkEvents, { workspace, service, events }),
      stopping: this.stopping.signal,
    });
    await this.supervisor.start();
  }
}

/** Nest returns a handler's error inside an Observable, so a call that has resolved has not yet succeeded. */
async function call(handler: MessageHandler, payload: unknown): Promise<unknown> {
  const result: unknown = await handler(payload);
  return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
}

function commandOf(subject: string): Command {
  const command = Object.values<Command>(COMMANDS).find((known) => known.subject === subject);
  if (!command)
    throw new Error(`@MessagePattern("${subject}") names no command. Use a subject from COMMANDS.`);
  return command;
}

function eventPattern(pattern: string): string {
  if (/^[^*>]*\*?$/.test(pattern)) return pattern;
  throw new Error(
    `@EventPattern("${pattern}") would match nothing. Use an event type, or a prefix and then "*".`,
  );
}

import type { LoggedEvent, Tombstone } from '@holdpoint/contracts';
import { readOwnJson } from '@holdpoint/contracts/json';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { UnreachableError } from './errors';
import { backOff, type Retry } from './retry';
import type { Transport } from './transport';

export interface EventOptions {
  /** Start after this position; 0 is the start of the log. By default, start now. */
  after?: string | number;
  taskId?: string;
  agent?: string;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** The feed is live, at first and after each outage. No event after this position will be missed. */
  onConnect?: (position: string) => void;
  /** The feed is down, and will be joined again. Throw to give up. */
  onRetry?: (retry: Retry) => void;
  /** Silence that counts as a dead link. The server speaks about every 15 seconds. Defaults to 40. */
  silenceSeconds?: number;
}

export async function* followFeed(transport: Transport, options: EventOptions): AsyncGenerator<LoggedEvent> {
  let { after } = options;
  let failures = 0;
  while (!options.signal?.aborted) {
    try {
      let isConnected = false;
      for await (const { id, event = 'message', data } of messages(transport, { ...options, after })) {
        if (options.signal?.aborted) return;
        if (event === 'position' && !isConnected) {
          isConnected = true;
          failures = 0;
          options.onConnect?.(data);
        }
        const logged = event === 'message' && readOwnJson<LoggedEvent | Tombstone>(data);
        if (logged && !('erasedLeafHash' in logged)) yield logged;
        after = id ?? after;
      }
    } catch (error) {
      await backOff(error, ++failures, options).catch((fatal: unknown) => {
        if (!options.signal?.aborted) throw fatal;
      });
    }
  }
}

/** The messages of one connection. It ends only by throwing. */
async function* messages(transport: Transport, options: EventOptions): AsyncGenerator<EventSourceMessage> {
  const { after, taskId, agent, signal, silenceSeconds = 40 } = options;
  const parts = { query: { after, taskId, agent }, signal };
  const streamed = { type: 'text/event-stream', what: 'an event stream', silenceSeconds };
  const decoder = new TextDecoder();
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => parsed.push(message) });
  for await (const chunk of transport.stream('GET /v1/events', parts, streamed)) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* parsed.splice(0);
  }
  throw new UnreachableError(transport.url, 'it closed the feed');
}

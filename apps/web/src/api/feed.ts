// One event feed for all of a browser's tabs, because a browser opens only six connections to an HTTP/1.1 origin.
// The tab that holds a lock reads it and tells the others. When that tab closes, the next one takes over.
import type { LoggedEvent } from '@holdpoint/client';
import { readOwnJson, writeJson } from '@holdpoint/contracts/json';
import { client, isProblem } from './client';
import { sleep } from './clock';
import { forgetSession } from './session';
import { Store } from './store';

export type Connection = 'connecting' | 'live' | 'down';

export interface FeedListener {
  event(event: LoggedEvent): void;
  /** Events from before now may have been missed, so read again whatever is on show. */
  connected(): void;
}

type Message =
  | { type: 'hello' }
  | { type: 'state'; connection: Connection }
  | { type: 'connected'; position: string }
  | { type: 'event'; json: string };

const RETRY_MS = 3000;

export const connection = new Store<Connection>('connecting');
const listeners = new Set<FeedListener>();

export function listen(listener: FeedListener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Keeps the listeners fed until the signal aborts. */
export function joinFeed(personId: string, signal: AbortSignal): void {
  const name = `holdpoint-feed-${personId}`;
  // Locks need HTTPS or loopback. Without them each tab reads for itself, and only while it is in view.
  const channel = 'locks' in navigator ? new BroadcastChannel(name) : null;
  let position: string | undefined;
  let isReader = false;

  const receive = (message: Message) => {
    if (message.type === 'hello') {
      if (isReader) channel?.postMessage({ type: 'state', connection: connection.get() });
    } else if (message.type === 'event') {
      const event = readOwnJson<LoggedEvent>(message.json);
      position = event.position;
      // An erased event has no type.
      if (event.type) for (const listener of listeners) listener.event(event);
    } else {
      const isNew = message.type === 'connected' || (message.connection === 'live' && !isLive());
      if (message.type === 'connected') position = message.position;
      connection.set(message.type === 'connected' ? 'live' : message.connection);
      if (isNew) for (const listener of listeners) listener.connected();
    }
  };
  const tell = (message: Message) => {
    if (signal.aborted) return;
    channel?.postMessage(message);
    receive(message);
  };

  const read = async (until: AbortSignal) => {
    isReader = true;
    const onConnect = (reached: string) => tell({ type: 'connected', position: reached });
    const onRetry = () => tell({ type: 'state', connection: 'down' });
    while (!until.aborted) {
      try {
        for await (const event of client.events({ after: position, signal: until, onConnect, onRetry })) {
          tell({ type: 'event', json: writeJson(event) });
        }
      } catch (error) {
        if (isProblem(error, 'unauthenticated')) return forgetSession();
        // A restored log may end before our position.
        position = undefined;
        onRetry();
        await sleep(RETRY_MS);
      }
    }
  };

  connection.set('connecting');
  if (!channel) return whileInView(read, signal);
  channel.onmessage = ({ data }: MessageEvent<Message>) => receive(data);
  signal.addEventListener('abort', () => channel.close());
  channel.postMessage({ type: 'hello' });
  navigator.locks.request(name, { signal }, () => read(signal)).catch(() => undefined);
}

export const isLive = (): boolean => connection.get() === 'live';

function whileInView(run: (until: AbortSignal) => Promise<void>, signal: AbortSignal): void {
  let inView: AbortController | undefined;
  const update = () => {
    inView?.abort();
    inView = new AbortController();
    if (!document.hidden) void run(AbortSignal.any([signal, inView.signal]));
  };
  document.addEventListener('visibilitychange', update, { signal });
  update();
}

import { AsyncResource } from 'node:async_hooks';
import type { Answerer, BusMessage } from '../bus';

interface Listener {
  tokens: string[];
  queue: string | undefined;
  handle(message: BusMessage): Promise<void>;
  underWay: Set<Promise<void>>;
}

/** Carries messages within the process, by NATS's rules for subjects and queues. */
export class Exchange {
  private readonly listeners = new Set<Listener>();
  /** A handler must not inherit its sender's trace or log fields: over a broker only the headers would cross. */
  private readonly scope = new AsyncResource('holdpoint.bus');

  /** `handle` must not reject. */
  listen(subject: string, queue: string | undefined, handle: Listener['handle']): Answerer {
    const listener = { tokens: subject.split('.'), queue, handle, underWay: new Set<Promise<void>>() };
    this.listeners.add(listener);
    const unsubscribe = () => void this.listeners.delete(listener);
    const drain = async () => {
      unsubscribe();
      await Promise.all(listener.underWay);
    };
    return { unsubscribe, drain };
  }

  /** Whether anybody listens. They hear it later, in the order of sending. */
  send(message: BusMessage): boolean {
    const subject = message.subject.split('.');
    const matching = [...this.listeners].filter(({ tokens }) => matches(tokens, subject));
    const served = new Set<string>();
    for (const listener of matching) {
      if (listener.queue !== undefined) {
        if (served.has(listener.queue)) continue;
        served.add(listener.queue);
        // To the back, so that a queue's members take turns.
        this.listeners.delete(listener);
        this.listeners.add(listener);
      }
      this.scope.runInAsyncScope(() => {
        const work: Promise<void> = new Promise((resolve) => setImmediate(resolve))
          .then(() => listener.handle(message))
          .finally(() => listener.underWay.delete(work));
        listener.underWay.add(work);
      });
    }
    return matching.length > 0;
  }
}

function matches(pattern: string[], subject: string[]): boolean {
  const fitsLength =
    pattern.at(-1) === '>' ? subject.length >= pattern.length : subject.length === pattern.length;
  return (
    fitsLength && pattern.every((token, index) => token === '*' || token === '>' || token === subject[index])
  );
}

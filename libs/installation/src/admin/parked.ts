import { setTimeout as sleep } from 'node:timers/promises';
import type { Operator } from '@holdpoint/gate-service';

export type ParkedFilter = Parameters<Operator['parked']['list']>[0];
export type ParkedEventKey = Required<ParkedFilter>;

const LOOK_EVERY_MS = 200;
const textOf = ({ workspace, service, position }: ParkedEventKey) => `${workspace}/${service}/${position}`;

/** Asks the services to try again, and waits a while for what comes of it. */
export async function retryParked({ parked }: Operator, filter: ParkedFilter, waitMs: number) {
  const asked = await parked.askForRetry(filter);
  const untilMs = performance.now() + waitMs;
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const left = new Map((await parked.list(filter)).map((event) => [textOf(event), event]));
    const results = asked.map((key) => {
      const event = left.get(textOf(key));
      const result = !event ? 'handled' : event.isRetrying ? 'waiting' : 'failed';
      return { ...key, result, reason: result === 'failed' ? event!.reason : null } as const;
    });
    if (performance.now() >= untilMs || results.every(({ result }) => result !== 'waiting')) return results;
  }
}

// The server's time, which is what deadlines go by. A browser's clock may be minutes out.
import { Store } from './store';

/** A `Date` header is in whole seconds, and takes a while to arrive. */
const TOLERANCE_MS = 5000;

let offsetMs = 0;
export const clock = new Store(Date.now());
const tick = () => clock.set(Date.now() + offsetMs);
setInterval(tick, 1000);

export function setClockBy({ headers }: Response): void {
  const measuredMs = Date.parse(headers.get('date') ?? '') - Date.now();
  if (!(Math.abs(measuredMs - offsetMs) > TOLERANCE_MS)) return;
  offsetMs = measuredMs;
  tick();
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

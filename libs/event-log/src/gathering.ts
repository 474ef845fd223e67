// Runners are woken first, and the relay and every consumer work on many events at a time.
const LEAST_MS = 100;
const MOST_MS = 500;
const LULL_MS = 20;
/** Fewer than this in the first while is a light load. */
const BUSY_EVENTS = 50;

/** Lets events gather before they are relayed: briefly, and longer only while many keep coming. */
export class Gathering {
  private timer: NodeJS.Timeout | undefined;
  private events = 0;
  private firstAtMs = 0;
  private lastAtMs = 0;

  constructor(private readonly done: () => void) {}

  add(events: number): void {
    this.events += events;
    this.lastAtMs = performance.now();
    if (this.timer) return;
    this.firstAtMs = this.lastAtMs;
    this.lookIn(LEAST_MS);
  }

  private lookIn(ms: number): void {
    this.timer = setTimeout(() => this.look(), ms).unref();
  }

  private look(): void {
    const leftMs = Math.min(this.lastAtMs + LULL_MS, this.firstAtMs + MOST_MS) - performance.now();
    if (this.events >= BUSY_EVENTS && leftMs > 0) return this.lookIn(Math.ceil(leftMs));
    this.timer = undefined;
    this.events = 0;
    this.done();
  }
}

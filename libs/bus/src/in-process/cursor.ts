import { type Delivery, REDELIVER_AFTER_MS } from '../bus';

/** A service's place in one stream. It holds the positions of the events in hand, and never an event. */
export class Cursor {
  /** When each event in hand is to be delivered again. In the order of their positions. */
  private readonly inHand = new Map<number, number>();

  constructor(
    private lastDelivered: number,
    private readonly onRelease: () => void,
  ) {}

  /** Every event up to here has been acknowledged or parked. */
  get settled(): number {
    const [oldest] = this.inHand.keys();
    return oldest === undefined ? this.lastDelivered : oldest - 1;
  }

  /** The first event that is not in somebody's hands, whether or not the stream has it yet. */
  get wanted(): number {
    return [...this.inHand.keys()].find((position) => this.isOverdue(position)) ?? this.lastDelivered + 1;
  }

  lagBehind(end: number): number {
    return Math.max(0, end - this.lastDelivered) + this.inHand.size;
  }

  /** Hands out those of `events` that are new or overdue. Another replica may have taken some while they were read. */
  take(events: { position: number; body: string }[]): Delivery[] {
    return events
      .filter(({ position }) => position > this.lastDelivered || this.isOverdue(position))
      .map(({ position, body }) => {
        this.lastDelivered = Math.max(this.lastDelivered, position);
        this.inHand.set(position, performance.now() + REDELIVER_AFTER_MS);
        const redeliverIn = (waitMs: number) => {
          if (this.inHand.has(position)) this.inHand.set(position, performance.now() + waitMs);
        };
        const settle = () => void this.inHand.delete(position);
        const release = () => {
          redeliverIn(0);
          this.onRelease();
        };
        return {
          position,
          body,
          ack: settle,
          park: settle,
          keep: () => redeliverIn(REDELIVER_AFTER_MS),
          release,
        };
      });
  }

  private isOverdue(position: number): boolean {
    return (this.inHand.get(position) ?? Infinity) <= performance.now();
  }
}

import { ProblemError } from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { Turns } from './turns';

/** What one replica takes on at once. Together they bound its memory. */
export const CAPACITY = {
  requests: 2000,
  /** Long polls and feeds, which cost little while they last. */
  waits: 20_000,
  bodyBytes: 32 * 2 ** 20,
  /** The asks of the claims that wait. */
  waitingBytes: 16 * 2 ** 20,
} as const;

/** The rest is kept for others, so that a person can still stop an agent that has run away. */
const CALLERS_SHARE = 0.75;
/** The number of requests bounds these already, and a verdict must not queue behind uploads. */
export const SMALL_BODY_BYTES = 16 * 1024;
/** Once parsed, an empty object or array takes about as much memory as this much text. */
const CONTAINER_BYTES = 16;
const OPENINGS = Buffer.from('{[');

class Pool {
  private used = 0;
  private readonly byCaller = new Map<string, number>();

  constructor(
    private readonly size: number,
    private readonly what: string,
  ) {}

  take(amount: number): void {
    this.checkRoom(amount);
    this.used += amount;
  }

  check(callerId: string, amount: number): void {
    this.checkShare(callerId, amount);
    this.checkRoom(amount);
  }

  /** After `check`. */
  hold(callerId: string, amount: number): void {
    this.used += amount;
    this.assign(callerId, amount);
  }

  checkShare(callerId: string, amount: number): void {
    if (this.heldBy(callerId) + amount > this.size * CALLERS_SHARE)
      throw this.refusal('rate_limited', 'You have');
  }

  /** Says whose a part of what was taken is. */
  assign(callerId: string, amount: number): void {
    const held = this.heldBy(callerId) + amount;
    if (held > 0) this.byCaller.set(callerId, held);
    else this.byCaller.delete(callerId);
  }

  giveBack(callerId: string | undefined, amount: number): void {
    this.used -= amount;
    if (callerId !== undefined) this.assign(callerId, -amount);
  }

  private checkRoom(amount: number): void {
    if (this.used + amount > this.size) throw this.refusal('unavailable', 'Holdpoint has');
  }

  private heldBy(callerId: string): number {
    return this.byCaller.get(callerId) ?? 0;
  }

  private refusal(code: 'unavailable' | 'rate_limited', who: string): ProblemError {
    return new ProblemError(code, `${who} too many ${this.what}. Send this again shortly.`);
  }
}

type Pools = Record<'request' | 'wait' | 'bodies' | 'waitingBodies', Pool>;

/** One request's hold on the replica. Asking for more throws `unavailable` or `rate_limited` if there is no room. */
export class Share {
  private callerId: string | undefined;
  private bodyBytes = 0;
  private jsonBytes = 0;
  private endTurn: (() => void) | undefined;
  private bodies: Pool;

  constructor(
    private places: Pool,
    private readonly pools: Pools,
    private readonly turns: Turns,
  ) {
    places.take(1);
    this.bodies = pools.bodies;
  }

  /** Once the sender is known. */
  assignTo(callerId: string): void {
    this.places.checkShare(callerId, 1);
    this.places.assign((this.callerId = callerId), 1);
  }

  /** After `assignTo`, and before the body grows to this size. */
  holdBody(bytes: number): void {
    if (bytes <= Math.max(SMALL_BODY_BYTES, this.bodyBytes)) return;
    const more = bytes - this.bodyBytes;
    this.bodies.check(this.callerId!, more);
    this.bodies.hold(this.callerId!, more);
    this.bodyBytes = bytes;
  }

  /** Refuses JSON that the caller's own backlog leaves no room for, before it is read. */
  expectJson(bytes: number): Promise<void> {
    return this.turns.awaitRoom(this.callerId!, bytes);
  }

  /** Before the body is parsed. Resolves when the caller's earlier bodies have left room to work on this one. */
  async holdJson(text: Uint8Array): Promise<void> {
    let bytes = text.length;
    for (const opening of OPENINGS)
      for (let at = text.indexOf(opening); at >= 0; at = text.indexOf(opening, at + 1))
        bytes += CONTAINER_BYTES;
    this.holdBody((this.jsonBytes = bytes));
    if (bytes > 0) this.endTurn = await this.turns.take(this.callerId!, bytes);
  }

  /** For a request that has been read, and now waits for a person. It must not hold up its caller's others. */
  becomeWait(): void {
    const { wait, waitingBodies } = this.pools;
    const callerId = this.callerId!;
    wait.check(callerId, 1);
    waitingBodies.check(callerId, this.jsonBytes);
    this.leave();
    [this.places, this.bodies, this.bodyBytes, this.endTurn] = [
      wait,
      waitingBodies,
      this.jsonBytes,
      undefined,
    ];
    wait.hold(callerId, 1);
    waitingBodies.hold(callerId, this.jsonBytes);
  }

  /** When the work ends, not when the sender goes: until then the work still has its memory. */
  leave(): void {
    this.endTurn?.();
    this.places.giveBack(this.callerId, 1);
    this.bodies.giveBack(this.callerId, this.bodyBytes);
  }
}

/** Refuses what would not fit. It covers HTTP and NATS alike. */
@Injectable()
export class Capacity {
  private readonly pools: Pools = {
    request: new Pool(CAPACITY.requests, 'requests under way'),
    wait: new Pool(CAPACITY.waits, 'waits open'),
    bodies: new Pool(CAPACITY.bodyBytes, 'large requests under way'),
    waitingBodies: new Pool(CAPACITY.waitingBytes, 'large claims waiting'),
  };
  private readonly turns = new Turns();

  enter(kind: 'request' | 'wait'): Share {
    return new Share(this.pools[kind], this.pools, this.turns);
  }
}

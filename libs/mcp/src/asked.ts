import { randomUUID } from 'node:crypto';
import type { AskOptions, Gate, Holdpoint, ToolAsk } from '@holdpoint/client';
import { Attempt } from '@holdpoint/client/runner';
import { canonicalJson } from '@holdpoint/contracts/json';

/** What a client has not come back to for this long is given up. */
export const PATIENCE_MS = 3_600_000;

/** A gate that is waited on for as long as the client may come back for it. Waiting never claims. */
export class Asked {
  readonly attempt: Attempt;
  readonly interrupt = new AbortController();
  /** A call that is approved at once comes back claimed. */
  readonly settled: Promise<Gate>;
  gate: Gate | undefined;
  /** Set while no request is attached. */
  idleTimer: NodeJS.Timeout | undefined;

  constructor(holdpoint: Holdpoint, ask: ToolAsk, options: AskOptions) {
    this.attempt = new Attempt(holdpoint, ask, {
      ...options,
      callId: `call-${randomUUID()}`,
      claims: 'atOnce',
      signal: this.interrupt.signal,
      onPending: (gate) => void (this.gate = gate),
    });
    this.settled = this.attempt.settle().catch(async (error: unknown) => {
      await this.attempt.abandon(error);
      throw error;
    });
    this.settled.catch(() => undefined);
  }

  async withdraw(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.idleTimer = undefined;
    this.interrupt.abort();
    const gate = await this.settled.catch(() => null);
    if (gate?.status === 'approved' || gate?.status === 'claimed')
      await this.attempt.abandon(this.interrupt.signal.reason);
  }
}

/** The gates of one connection. A retry has a new request id, so it finds its gate by what it asks for. */
export class AskedGates {
  private readonly keys = new Map<Asked, string>();

  constructor(private readonly holdpoint: Holdpoint) {}

  /** Equal calls that wait side by side are two calls, and get a gate each. */
  attach(ask: ToolAsk, options: AskOptions): Asked {
    const key = canonicalJson(ask);
    const [idle] = [...this.keys].find(([asked, each]) => asked.idleTimer && each === key) ?? [];
    const asked = idle ?? new Asked(this.holdpoint, ask, options);
    clearTimeout(asked.idleTimer);
    asked.idleTimer = undefined;
    this.keys.set(asked, key);
    return asked;
  }

  detach(asked: Asked): void {
    const giveUp = () => {
      this.forget(asked);
      void asked.withdraw();
    };
    asked.idleTimer = setTimeout(giveUp, PATIENCE_MS).unref();
    // An approval can be kept for a retry, since policy is asked again at its claim. A claim cannot.
    asked.settled.then(
      ({ status }) => status === 'claimed' && asked.idleTimer && giveUp(),
      () => undefined,
    );
  }

  forget(asked: Asked): void {
    this.keys.delete(asked);
  }

  async withdrawAll(): Promise<void> {
    await Promise.all([...this.keys.keys()].map((asked) => asked.withdraw()));
  }
}

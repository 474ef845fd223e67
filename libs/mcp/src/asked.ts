import { randomUUID } from 'node:crypto';
import type { AskOptions, Gate, Holdpoint, ToolAsk } from '@holdpoint/client';
import { canonicalJson } from '@holdpoint/contracts/json';

/** What a client has not come back to for this long is given up. */
export const PATIENCE_MS = 3_600_000;

/** A gate that is waited on for as long as the client may come back for it. Waiting never claims. */
export class Asked {
  readonly callId = `call-${randomUUID()}`;
  readonly settled: Promise<Gate>;
  gate: Gate | undefined;
  /** Set while no request is attached. */
  idleTimer: NodeJS.Timeout | undefined;
  private readonly interrupt = new AbortController();

  constructor(
    private readonly holdpoint: Holdpoint,
    readonly ask: ToolAsk,
    options: AskOptions,
  ) {
    this.settled = holdpoint.ask(ask, {
      ...options,
      callId: this.callId,
      signal: this.interrupt.signal,
      onPending: (gate) => void (this.gate = gate),
    });
    this.settled.catch(() => undefined);
  }

  async withdraw(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.interrupt.abort();
    const gate = await this.settled.catch(() => null);
    if (gate?.status !== 'approved') return;
    await this.holdpoint
      .withdrawGate(gate.id, {}, { signal: AbortSignal.timeout(3000) })
      .catch(() => undefined);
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
  }

  forget(asked: Asked): void {
    this.keys.delete(asked);
  }

  async withdrawAll(): Promise<void> {
    await Promise.all([...this.keys.keys()].map((asked) => asked.withdraw()));
  }
}

// Reading the gates of a parked run. Nothing here can start a tool: that takes a claim.
import type { Gate } from '@holdpoint/contracts';
import type { GateApi } from '../../gate-api';
import { WAIT_SECONDS } from '../../guard/attempt';
import { persist, type Retry } from '../../retry';
import { keyOf, type ResumeOptions, type WaitForVerdictsOptions } from './options';

/** Reads that share one deadline, and wait out an outage until then. */
export class Verdicts {
  private readonly deadlineMs: number;
  private readonly signal: AbortSignal | undefined;

  constructor(
    private readonly api: GateApi,
    { waitSeconds = 0, signal }: WaitForVerdictsOptions,
  ) {
    if (!(waitSeconds >= 0)) throw new TypeError('`waitSeconds` must be 0 or more, or Infinity.');
    this.deadlineMs = Date.now() + waitSeconds * 1000;
    this.signal = signal;
  }

  async find(task: ResumeOptions['task'], callId: string): Promise<Gate | undefined> {
    const filter = { taskKey: keyOf(task), callId, signal: this.signal };
    return (await this.read(() => this.api.listGates(filter))).items[0];
  }

  /** The gate once it is settled, or null if it is still pending at the deadline. */
  async settled(gateId: string): Promise<Gate | null> {
    do {
      const gate = await this.read(() => {
        const secondsLeft = Math.max(0, Math.ceil((this.deadlineMs - Date.now()) / 1000));
        const waitSeconds = Math.min(secondsLeft, WAIT_SECONDS);
        return this.api.getGate(gateId, { waitSeconds, signal: this.signal });
      });
      if (gate.status !== 'pending') return gate;
    } while (Date.now() < this.deadlineMs);
    return null;
  }

  private read<T>(send: () => Promise<T>): Promise<T> {
    const onRetry = ({ error, delayMs }: Retry) => {
      if (Date.now() + delayMs > this.deadlineMs) throw error;
    };
    return persist(send, { signal: this.signal, onRetry });
  }
}

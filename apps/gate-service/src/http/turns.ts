import { setTimeout as sleep } from 'node:timers/promises';
import { ProblemError } from '@holdpoint/contracts';

/** The work on a body grows with its size. This much is a moment's, and so the longest that another caller waits. */
const WORKED_ON_BYTES = 64 * 1024;
const BACKLOG_BYTES = 4 * 2 ** 20;
const LONGEST_WAIT_MS = 10_000;
const RETRY_AFTER_MS = 1000;

interface Backlog {
  workedOnBytes: number;
  bytes: number;
  waiting: Set<{ bytes: number; begin: () => void }>;
}

const tooMuch = () =>
  new ProblemError(
    'rate_limited',
    'You have too much text under way. Send this again when some of it is answered.',
  );

/** Shares the processor by caller: each one's bodies wait behind that caller's own, and never behind another's. */
export class Turns {
  private readonly backlogs = new Map<string, Backlog>();

  /** A refused body must still be thrown away, so one who sends it again at once is made to wait first. */
  async awaitRoom(callerId: string, bytes: number): Promise<void> {
    if (this.hasRoom(callerId, bytes)) return;
    await sleep(RETRY_AFTER_MS);
    if (!this.hasRoom(callerId, bytes)) throw tooMuch();
  }

  /** Resolves to the function that ends the turn. A body of any size gets one once it is the caller's only one. */
  async take(callerId: string, bytes: number): Promise<() => void> {
    if (!this.hasRoom(callerId, bytes)) throw tooMuch();
    const backlog = this.backlogs.get(callerId) ?? { workedOnBytes: 0, bytes: 0, waiting: new Set() };
    this.backlogs.set(callerId, backlog);
    backlog.bytes += bytes;
    const leave = () => {
      if ((backlog.bytes -= bytes) === 0) this.backlogs.delete(callerId);
      for (const next of backlog.waiting) {
        if (!fits(backlog, next.bytes)) break;
        backlog.waiting.delete(next);
        backlog.workedOnBytes += next.bytes;
        next.begin();
      }
    };

    if (backlog.waiting.size === 0 && fits(backlog, bytes)) backlog.workedOnBytes += bytes;
    else
      await new Promise<void>((resolve, reject) => {
        const waiter = { bytes, begin: () => (clearTimeout(timer), resolve()) };
        const timer = setTimeout(
          () => (backlog.waiting.delete(waiter), leave(), reject(tooMuch())),
          LONGEST_WAIT_MS,
        );
        backlog.waiting.add(waiter);
      });
    return () => {
      backlog.workedOnBytes -= bytes;
      leave();
    };
  }

  private hasRoom(callerId: string, bytes: number): boolean {
    const held = this.backlogs.get(callerId)?.bytes;
    return !held || held + bytes <= BACKLOG_BYTES;
  }
}

const fits = ({ workedOnBytes }: Backlog, bytes: number) =>
  workedOnBytes === 0 || workedOnBytes + bytes <= WORKED_ON_BYTES;

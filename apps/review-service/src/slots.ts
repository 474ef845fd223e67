/** Lets a bounded number of jobs run at once, and the others wait their turn. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Resolves to undefined, without running the job, if `signal` aborts before its turn. */
  async run<T>(signal: AbortSignal, job: () => Promise<T>): Promise<T | undefined> {
    if (signal.aborted) return undefined;
    if (this.free > 0) this.free--;
    else if (!(await this.turn(signal))) return undefined;
    try {
      return await job();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    }
  }

  private turn(signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (isTurn: boolean) => {
        this.waiting.delete(take);
        resolve(isTurn);
      };
      const take = () => end(true);
      this.waiting.add(take);
      signal.addEventListener('abort', () => end(false), { once: true });
    });
  }
}

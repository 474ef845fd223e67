const SOONEST_MS = 2000;
/** While a consumer has a gap, its return should be seen soon. Otherwise only age changes a stream that is idle. */
const LATEST_MS = { owing: 30_000, even: 5 * 60_000 };

/** When to look at each workspace's stream: often while it changes, and ever more seldom once it is idle. */
export class Schedule {
  private readonly next = new Map<string, { atMs: number; pauseMs: number }>();

  changed(workspace: string, nowMs: number): void {
    const atMs = Math.min(this.next.get(workspace)?.atMs ?? nowMs, nowMs + SOONEST_MS);
    this.next.set(workspace, { atMs, pauseMs: SOONEST_MS });
  }

  /** Those that are due. Each is given its next turn at once, so that a change during the look is not lost. */
  take(nowMs: number): string[] {
    const due = [...this.next].filter(([, { atMs }]) => atMs <= nowMs);
    for (const [workspace, { pauseMs }] of due)
      this.next.set(workspace, { atMs: nowMs + pauseMs, pauseMs: Math.min(4 * pauseMs, LATEST_MS.even) });
    return due.map(([workspace]) => workspace);
  }

  owing(workspace: string, nowMs: number): void {
    const turn = this.next.get(workspace)!;
    turn.atMs = Math.min(turn.atMs, nowMs + LATEST_MS.owing);
  }

  /** There is more to hand over. */
  atOnce(workspace: string, nowMs: number): void {
    this.next.set(workspace, { atMs: nowMs, pauseMs: SOONEST_MS });
  }
}

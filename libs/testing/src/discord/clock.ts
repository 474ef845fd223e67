const DISCORD_EPOCH_MS = 1_420_070_400_000;

/** The fake's time, which a test can move on, and the ids that Discord makes from it. */
export class Clock {
  private skippedMs = 0;
  private lastId = 0n;

  get nowMs(): number {
    return Date.now() + this.skippedMs;
  }

  skip(ms: number): void {
    this.skippedMs += ms;
  }

  snowflake(): string {
    const id = BigInt(this.nowMs - DISCORD_EPOCH_MS) << 22n;
    this.lastId = id > this.lastId ? id : this.lastId + 1n;
    return String(this.lastId);
  }
}

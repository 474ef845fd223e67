/** How far two clocks that are kept in time may run apart. */
const DRIFT = 1e-4;
const TRUSTED_FOR_MS = 10_000;

/**
 * Tells what the database's clock says, without asking it. A reading is taken after its request was sent, so counting
 * from the sending gives a time that is not early. Whoever uses it must have the database confirm that it has come.
 */
export class DatabaseClock {
  private known: { offsetMs: number; atMs: number } | undefined;

  /** The database read `readMs` between two moments of the monotonic clock. */
  note(readMs: number, sentAtMs: number, answeredAtMs: number): void {
    const [least, most] = [readMs - answeredAtMs, readMs - sentAtMs];
    const before = this.offsetAt(answeredAtMs);
    const isCloser = before !== undefined && before >= least && before < most;
    this.known = { offsetMs: isCloser ? before : most, atMs: answeredAtMs };
  }

  /** In whole milliseconds, as events have it. Undefined without a recent reading. */
  timeAt(atMs: number): number | undefined {
    const offsetMs = this.offsetAt(atMs);
    return offsetMs === undefined ? undefined : Math.floor(atMs + offsetMs);
  }

  private offsetAt(atMs: number): number | undefined {
    if (!this.known) return undefined;
    const ageMs = atMs - this.known.atMs;
    return ageMs < TRUSTED_FOR_MS ? this.known.offsetMs + ageMs * DRIFT : undefined;
  }
}

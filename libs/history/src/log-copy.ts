import { setTimeout as pause } from 'node:timers/promises';
import { isTombstoneLine, linesOf, readEntry, readNotes } from '@holdpoint/audit';
import { type Holdpoint, isTransient } from '@holdpoint/client';
import type { Progress } from './progress';

/** How long the tree may stand still behind the log before an export is left without a checkpoint. */
const PATIENCE_MS = 10_000;
const LF = Buffer.from('\n');

/** The server's log on its way to a file. */
export class LogCopy {
  events = 0;
  checkpoint: string | undefined;
  private last: Buffer | undefined;
  private total: number | undefined;

  constructor(
    private readonly client: Holdpoint,
    private readonly progress: Progress,
  ) {}

  /** The whole log, ending just where a checkpoint does, though both move on meanwhile. */
  async *upToCheckpoint(): AsyncGenerator<Buffer> {
    this.total = (await this.newest())?.size;
    for (;;) {
      yield* this.range();
      const signed = await this.covering();
      if (!signed) return;
      // A tombstone here may be of an erasure that came after the checkpoint. Another round takes that in.
      let hasTombstone = false;
      yield* this.range(signed.size, (line) => (hasTombstone ||= isTombstoneLine(line.toString())));
      if (hasTombstone) continue;
      this.checkpoint = signed.text;
      return;
    }
  }

  /** Goes on from the last line that was copied. */
  async *range(until?: number, onLine?: (line: Buffer) => void): AsyncGenerator<Buffer> {
    try {
      for await (const lines of linesOf(this.client.exportLog({ after: this.position, until }))) {
        if (onLine) lines.forEach(onLine);
        this.last = lines.at(-1) ?? this.last;
        this.progress.show((this.events += lines.length), 'events', this.total);
        yield Buffer.concat(lines.flatMap((line) => [line, LF]));
      }
    } finally {
      this.progress.end();
    }
  }

  /** Not the count of lines, since a log that has been tampered with must still be copied as it is. */
  private get position(): number {
    return Math.max(this.events, readEntry(this.last?.toString() ?? '')?.position ?? 0);
  }

  private async covering() {
    let [size, giveUpAtMs] = [0, performance.now() + PATIENCE_MS];
    for (; performance.now() < giveUpAtMs; await pause(100)) {
      const signed = await this.newest();
      if (signed && signed.size >= this.position) return signed;
      if (signed && signed.size > size) [size, giveUpAtMs] = [signed.size, performance.now() + PATIENCE_MS];
    }
    return undefined;
  }

  private async newest(): Promise<{ text: string; size: number } | undefined> {
    try {
      const text = await this.client.getCheckpoint();
      return { text, size: readNotes(text)[0].size };
    } catch (error) {
      if (isTransient(error)) return undefined;
      throw error;
    }
  }
}

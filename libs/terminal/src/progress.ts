import { faint, line, numeral } from '@holdpoint/console';
import type { Output } from './output';

/** Says on standard error how far long work has come: in place on a terminal, and elsewhere now and then. */
export class Progress {
  private readonly isInPlace: boolean;
  private nextAtMs = performance.now() + 1000;
  private isShown = false;

  constructor(
    private readonly output: Output,
    private readonly doing: string,
  ) {
    this.isInPlace = process.stderr.isTTY && !output.json;
  }

  show(done: number, unit: string, total?: number): void {
    if (performance.now() < this.nextAtMs) return;
    this.nextAtMs = performance.now() + (this.isInPlace ? 200 : 5000);
    const share = total ? ` (${Math.min(100, Math.floor((100 * done) / total))}%)` : '';
    const text = `${this.doing}: ${numeral(Math.round(done))} ${unit}${share}`;
    if (this.isInPlace) process.stderr.write(`\r\x1b[K${text}`);
    else this.output.aside({ progress: text }, [line(faint(text))]);
    this.isShown = true;
  }

  /** Passes bytes on, and counts them. */
  async *ofBytes(chunks: AsyncIterable<Uint8Array>, totalBytes?: number): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    try {
      for await (const chunk of chunks) {
        this.show((bytes += chunk.length) / 1e6, 'MB', totalBytes && totalBytes / 1e6);
        yield chunk;
      }
    } finally {
      this.end();
    }
  }

  end(): void {
    if (this.isInPlace && this.isShown) process.stderr.write('\r\x1b[K');
  }
}

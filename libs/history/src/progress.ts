/** Whoever shows how far long work has come. */
export interface Progress {
  show(done: number, unit: string, total?: number): void;
  /** Passes bytes on, and counts them. */
  ofBytes(chunks: AsyncIterable<Uint8Array>, totalBytes?: number): AsyncIterable<Uint8Array>;
  end(): void;
}

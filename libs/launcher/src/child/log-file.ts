import { closeSync, fstatSync, openSync, readSync, renameSync, statSync } from 'node:fs';

const ROTATE_ABOVE_BYTES = 8 * 1024 * 1024;
const READ_AT_MOST_BYTES = 1024 * 1024;
const TAIL_LINES = 8;

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** The part of a child's log that is written from now on. */
export class LogFile {
  private readonly start: number;

  constructor(readonly path: string) {
    this.start = sizeOf(path);
  }

  /** For a new child: sets a large log aside first. */
  static rotated(path: string): LogFile {
    if (sizeOf(path) > ROTATE_ABOVE_BYTES) renameSync(path, `${path}.old`);
    return new LogFile(path);
  }

  withDescriptor<T>(use: (descriptor: number) => T, flags = 'a'): T {
    const descriptor = openSync(this.path, flags, 0o600);
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  text(): string {
    if (sizeOf(this.path) <= this.start) return '';
    return this.withDescriptor((descriptor) => {
      const { size } = fstatSync(descriptor);
      const buffer = Buffer.alloc(Math.min(size - this.start, READ_AT_MOST_BYTES));
      readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
      return buffer.toString();
    }, 'r');
  }

  tail(): string {
    return this.text().trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
  }
}

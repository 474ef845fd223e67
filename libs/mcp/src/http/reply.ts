import type { ServerResponse } from 'node:http';
import { oneLine } from '../screen';
import type { Part } from './link';

/** Under the idle time-out of common proxies. */
const KEEP_ALIVE_MS = 15_000;

/** The answer to one HTTP request. It becomes a stream only when it must, since until then any status can be given. */
export class Reply {
  readonly closed: Promise<void>;
  /** The client has an event's id, with which it may ask for the rest. */
  isResumable = false;

  constructor(private readonly response: ServerResponse) {
    this.closed = new Promise((resolve) => response.once('close', resolve));
  }

  set(header: string, value: string): void {
    this.response.setHeader(header, value);
  }

  beginStream(): void {
    const { response } = this;
    if (response.headersSent || response.destroyed) return;
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache, no-transform' };
    response.writeHead(200, { ...headers, 'x-accel-buffering': 'no' }).flushHeaders();
    const timer = setInterval(() => void this.write(':\n\n'), KEEP_ALIVE_MS);
    void this.closed.then(() => clearInterval(timer));
  }

  event({ data, id, retry }: Part): Promise<unknown> {
    this.beginStream();
    this.isResumable ||= Boolean(id);
    if (retry !== undefined) return this.write(`retry: ${retry}\n`);
    return this.write(`${id ? `id: ${id}\n` : ''}data: ${oneLine(data)}\n\n`);
  }

  end(status: number, data?: string): void {
    const { response } = this;
    if (response.writableEnded) return;
    if (!response.headersSent) {
      response.writeHead(status, data ? { 'content-type': 'application/json' } : {}).end(data);
      return;
    }
    if (data) void this.event({ data });
    response.end();
  }

  private async write(text: string): Promise<void> {
    const { response } = this;
    if (response.writableEnded || response.destroyed || response.write(text)) return;
    await new Promise<void>((resolve) => {
      const done = () => {
        response.off('drain', done).off('close', done);
        resolve();
      };
      response.on('drain', done).on('close', done);
    });
  }
}

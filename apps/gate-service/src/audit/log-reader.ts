import { Database } from '@holdpoint/database';
import { readHeads, readLog, readStreams, type StoredEvent, TOMBSTONE } from '@holdpoint/event-log';
import { Injectable } from '@nestjs/common';
import { foldGate, gateStream } from '../gates';

const EVENTS_AT_ONCE = 1000;

@Injectable()
export class LogReader {
  constructor(private readonly database: Database) {}

  /** The log as NDJSON. A page is read only when the last has been taken, so a slow reader holds no connection. */
  async *export(
    workspace: string,
    { after = 0, until }: { after?: number; until?: number },
  ): AsyncGenerator<string> {
    const head = async () => (await readHeads(this.database, workspace)).get(workspace) ?? 0;
    let end = until ?? (await head());
    while (after < end) {
      const page = await readLog(this.database, workspace, { after, before: end + 1, limit: EVENTS_AT_ONCE });
      if (page.length === 0) return;
      // The erasure may have come since the export began, and a tombstone does not verify without it.
      if (until === undefined && page.some(({ type }) => type === TOMBSTONE)) end = await head();
      after = page.at(-1)!.position;
      yield `${page.map(({ body }) => body).join('\n')}\n`;
    }
  }

  /** Throws if the gate has been erased. */
  async eventsOf(workspace: string, gateId: string): Promise<StoredEvent[]> {
    const stream = gateStream(gateId);
    const events = (await readStreams(this.database, workspace, [stream])).streams.get(stream) ?? [];
    foldGate(events);
    return events;
  }
}

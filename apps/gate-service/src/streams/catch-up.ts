import { Bus, type ConsumerPlace } from '@holdpoint/bus';
import { catchUp, readOwnJson } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readLog, type StoredEvent, TOMBSTONE } from '@holdpoint/event-log';
import { Injectable } from '@nestjs/common';
import { agentStream } from '../directory';
import { ParkedTable } from '../parked';
import { Store } from '../store';
import { moveBookmarks, readBookmarks } from './bookmarks';

const EVENTS_AT_ONCE = 256;
/** In characters. With three bytes to each, it fits a broker's default limit. */
const TEXT_AT_ONCE = 256 * 1024;
const SEARCHED_AT_ONCE = 50_000;

/** The positions that a stream has dropped, and that a consumer is not known to have had. */
export interface Gap {
  workspace: string;
  consumer: ConsumerPlace;
  after: number;
  until: number;
}

/** Closes gaps, a step at a time. Each step resolves to the position up to which nothing is owed any more. */
@Injectable()
export class CatchUp {
  /** A service that cannot handle a page before its request times out would never get past it, so pages shrink. */
  private readonly pageSizes = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly store: Store,
    private readonly bus: Bus,
    private readonly parked: ParkedTable,
  ) {}

  /** A service is handed the events, beside the new ones that it takes from the stream. */
  async ofService({ workspace, consumer: { name: service }, after, until }: Gap): Promise<number> {
    const limit = this.pageSizes.get(service) ?? EVENTS_AT_ONCE;
    const page = fitting(await readLog(this.database, workspace, { after, before: until + 1, limit }));
    const events = page
      .filter(({ type }) => type !== TOMBSTONE)
      .map(({ position, body }) => ({ position, event: eventOrNull(body) }));
    if (events.length > 0) {
      this.pageSizes.set(service, Math.ceil(limit / 4));
      const { parked } = await this.bus.request(catchUp(service), { events });
      this.pageSizes.set(service, Math.min(2 * limit, EVENTS_AT_ONCE));
      if (parked.length > 0) await this.parked.add({ workspace, service, events: parked });
    }
    return page.at(-1)?.position ?? until;
  }

  /** A runner can only be told, by an event. That waits until it is back, or the stream would drop that too. */
  async ofRunner({ workspace, consumer, after, until }: Gap, agent: string): Promise<number> {
    const end = Math.min(until, after + SEARCHED_AT_ONCE);
    const range = { agents: [agent], after, before: end + 1, limit: 1 };
    const [missed] = await readLog(this.database, workspace, range);
    if (!missed) return end;
    const had = missed.position - 1;
    if (!consumer.isAwaited && consumer.settled <= until) return had;
    return this.store.commit(workspace, async (unit) => {
      const bookmark = (await readBookmarks(unit.sql, workspace)).get(consumer.name) ?? 0;
      // Another replica has told it.
      if (bookmark > had) return bookmark;
      const data = { agent, after: String(had), until: String(until) };
      const own = { agent, task: null };
      await unit.record('holdpoint.nats-user.events-missed.v1', agent, data, agentStream(agent), own);
      await moveBookmarks(unit.sql, workspace, new Map([[consumer.name, until]]));
      return until;
    });
  }
}

/** At least one, which fits because the log takes no event that does not. */
function fitting(page: StoredEvent[]): StoredEvent[] {
  let length = 0;
  return page.filter(({ body }, index) => (length += body.length) <= TEXT_AT_ONCE || index === 0);
}

/** A damaged row is parked like any other message that is no event. */
function eventOrNull(body: string): unknown {
  try {
    return readOwnJson(body);
  } catch {
    return null;
  }
}

// Reads a stretch of the log, and makes the index's entries for it.
import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { isGateEvent } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { PAGE_BYTES, readLog, readStreams, type StoredEvent } from '@holdpoint/event-log';
import type { Entry } from './table';
import { type Said, saidIn, TYPES_WITH_TEXT } from './texts';
import { vectorsOf } from './words';

const EVENTS_AT_ONCE = 1000;
/** Requests are served between two turns of this long. */
const TURN_MS = 2;
const REQUESTED = 'holdpoint.gate.requested.v1';
const ERASED = 'holdpoint.content.erased.v1';

const bytesOf = (events: StoredEvent[]) => events.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
const hashOf = (prompt: string) => String(hash('sha256', prompt, 'buffer').readBigInt64BE());

/** The entries for the events after `from` and up to `to`, which is as far as fits in one batch. */
export async function readBatch(sql: Sql, workspace: string, from: number, head: number) {
  const end = Math.min(head, from + EVENTS_AT_ONCE);
  const types = [...TYPES_WITH_TEXT, ERASED];
  const page = await readLog(sql, workspace, { after: from, before: end + 1, types, limit: EVENTS_AT_ONCE });
  const batch = new Batch(sql, workspace);
  await batch.loadPrompts(page);
  // A large page may have been cut short. The log measures its rows, which are a little off the events' size.
  let to = bytesOf(page) < PAGE_BYTES / 2 ? end : page.at(-1)!.position;
  for (const event of page) {
    await batch.take(event);
    if (batch.bytesRead < PAGE_BYTES) continue;
    to = event.position;
    break;
  }
  return { from, to, entries: await batch.entries() };
}

class Batch {
  /** Beside the page, for gates that began before it. */
  bytesRead = 0;
  /** By the gate's stream, or by the position of a task's event. */
  private readonly texts = new Map<string | number, Omit<Entry, 'vectors'> & { texts: string[] }>();
  /** The streams that were read to their end, and the tasks whose prompts were looked through. */
  private readonly done = new Set<string>();
  /** For each task and prompt, the position of the gate whose entry has it. */
  private readonly prompts = new Map<string, number>();
  private turnEndsAtMs = 0;

  constructor(
    private readonly sql: Sql,
    private readonly workspace: string,
  ) {}

  async loadPrompts(page: StoredEvent[]): Promise<void> {
    if (page.length === 0) return;
    const rows = await this.sql.query<{ key: string; position: number }>(
      `SELECT task || prompt AS key, position::float8 AS position FROM gate.search
       WHERE workspace = $1 AND task = ANY($2) AND prompt IS NOT NULL`,
      [this.workspace, [...new Set(page.map(({ task }) => task))]],
    );
    for (const { key, position } of rows) this.prompts.set(key, position);
  }

  async take(event: StoredEvent): Promise<void> {
    await this.pause();
    if (event.type === ERASED) return this.passOnPrompts(event.task!, event.position);
    if (this.done.has(event.stream)) return;
    const said = saidIn(event.body);
    if (!isGateEvent({ type: event.type }) || event.type === REQUESTED || this.texts.has(event.stream))
      this.add(event, said);
    else if (said.text) await this.addGate(event.stream);
  }

  async entries(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const { texts, ...entry } of this.texts.values())
      entries.push({ ...entry, vectors: await vectorsOf(texts.join('\n'), () => this.pause()) });
    return entries;
  }

  private add({ type, stream, position, task }: StoredEvent, { text, prompt }: Said): void {
    const key = isGateEvent({ type }) ? stream : position;
    const entry = this.texts.get(key) ?? { position, prompt: null, texts: [] };
    this.texts.set(key, entry);
    entry.texts.push(text);
    if (!prompt) return;
    const hashed = hashOf(prompt);
    if ((this.prompts.get(task + hashed) ?? position) !== position) return;
    this.prompts.set(task + hashed, position);
    entry.prompt = hashed;
    entry.texts.push(prompt);
  }

  /** A gate has one entry, so that a search's terms may be in its ask and in its notes. */
  private async addGate(stream: string): Promise<void> {
    const events = (await readStreams(this.sql, this.workspace, [stream])).streams.get(stream) ?? [];
    this.bytesRead += bytesOf(events);
    this.done.add(stream);
    this.texts.delete(stream);
    if (events[0]?.type === REQUESTED) for (const event of events) this.add(event, saidIn(event.body));
  }

  /** An erased gate may have had the words of a prompt that the task's other gates still hold. */
  private async passOnPrompts(task: string, before: number): Promise<void> {
    if (this.done.has(task)) return;
    this.done.add(task);
    for (let after = 0, page; ; after = page.at(-1)!.position) {
      const range = { task, types: [REQUESTED], after, before, limit: EVENTS_AT_ONCE };
      page = await readLog(this.sql, this.workspace, range);
      if (page.length === 0) return;
      for (const event of page) {
        const { prompt } = saidIn(event.body);
        if (prompt && !this.prompts.has(task + hashOf(prompt))) await this.addGate(event.stream);
      }
    }
  }

  private async pause(): Promise<void> {
    if (performance.now() < this.turnEndsAtMs) return;
    await setImmediate();
    this.turnEndsAtMs = performance.now() + TURN_MS;
  }
}

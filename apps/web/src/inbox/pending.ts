// Every pending gate, kept equal to the server's by the feed.
import type { Gate } from '@holdpoint/client';
import { collect } from '@holdpoint/console';
import { client, isProblem } from '../api/client';
import { sleep } from '../api/clock';
import { connection, listen } from '../api/feed';
import { rights } from '../api/session';
import { Store } from '../api/store';
import { noteAnswer, noteEnding } from './endings';

const PAUSE_MS = 100;
const RETRY_MS = 2000;
/** Past this, reading the list again is cheaper than reading each gate. */
const MOST_READ_SINGLY = 40;

interface Pending {
  /** Null until they have been read. */
  gates: ReadonlyMap<string, Gate> | null;
  error: Error | null;
}

const UNREAD: Pending = { gates: null, error: null };
export const pending = new Store(UNREAD);

const readAll = async (signal: AbortSignal) =>
  (await collect(client.listGates({ status: 'pending', limit: 500, signal }))).reverse();
const readEach = (ids: string[], signal: AbortSignal) =>
  Promise.all(ids.map((id) => client.getGate(id, { signal })));

interface News {
  onArrival: (gate: Gate) => void;
  /** More gates are stuck. It is given all that are. */
  onStuck: (gates: Gate[]) => void;
}

export function trackPending({ onArrival, onStuck }: News, signal: AbortSignal): void {
  const changed = new Set<string>();
  const ended = new Set<string>();
  let [needsAll, isBusy] = [false, false];

  /** Whoever is at the agent's terminal gets the first look. */
  const announce = (gate: Gate) => {
    const cardAt = gate.terminal?.cardAt;
    if (!cardAt) return onArrival(gate);
    const isWaiting = () => !signal.aborted && pending.get().gates?.has(gate.id);
    void sleep(Date.parse(cardAt) - Date.parse(gate.requestedAt)).then(() => isWaiting() && onArrival(gate));
  };

  /** An event that comes during a read stays in the sets, so the next round corrects whatever that read missed. */
  const round = async () => {
    const [before, readWith] = [pending.get().gates, rights.get()];
    const [ids, gone] = [[...changed].filter((id) => !ended.has(id)), [...ended]];
    const isWhole = needsAll || !before || ids.length > MOST_READ_SINGLY;
    needsAll = false;
    changed.clear();
    ended.clear();
    const read = await (isWhole ? readAll(signal) : readEach(ids, signal));
    signal.throwIfAborted();
    if (rights.get() !== readWith) return;
    if (!isWhole && read.length === 0 && !gone.some((id) => before.has(id))) return;
    const gates = new Map(isWhole ? [] : before);
    for (const gate of read) {
      if (gate.status === 'pending') gates.set(gate.id, gate);
      else gone.push(gate.id);
    }
    for (const id of gone) gates.delete(id);
    pending.set({ gates, error: null });
    const isNew = ({ id, awaiting }: Gate) => awaiting === 'person' && before?.get(id)?.awaiting !== 'person';
    if (before) read.filter(isNew).slice(-3).forEach(announce);
    if (before && read.some(({ id, stuck }) => stuck && !before.get(id)?.stuck))
      onStuck([...gates.values()].filter(({ stuck }) => stuck));
  };

  const work = async () => {
    if (isBusy) return;
    isBusy = true;
    while (!signal.aborted && (needsAll || changed.size + ended.size > 0)) {
      const pauseMs = await round().then(
        () => PAUSE_MS,
        (error: Error) => {
          needsAll = true;
          if (isProblem(error, 'erased') || signal.aborted) return PAUSE_MS;
          pending.set({ ...pending.get(), error });
          return RETRY_MS;
        },
      );
      await sleep(pauseMs);
    }
    isBusy = false;
  };

  const readAgain = () => {
    needsAll = true;
    void work();
  };
  const readAfresh = () => {
    pending.set(UNREAD);
    readAgain();
  };
  // Behind a proxy that holds the feed back, the list is still worth having.
  const readWithoutFeed = () => {
    if (connection.get() === 'down' && !pending.get().gates) readAgain();
  };
  const stops = [connection.subscribe(readWithoutFeed), rights.subscribe(readAfresh)];
  const stopListening = listen({
    connected: readAgain,
    event(event) {
      const { type, subject, data } = event;
      if (!('awaiting' in data)) return;
      if (data.status === 'pending') changed.add(subject);
      else if (isBusy || pending.get().gates?.has(subject)) {
        ended.add(subject);
        noteEnding(event, data.status);
      }
      // The gates are the same, but a row that one left behind must be drawn again.
      if (type === 'holdpoint.gate.answered-at-terminal.v1' && noteAnswer(subject, data.answer))
        pending.set({ ...pending.get() });
      void work();
    },
  });
  signal.addEventListener('abort', () => {
    for (const stop of [...stops, stopListening]) stop();
    pending.set(UNREAD);
  });
}

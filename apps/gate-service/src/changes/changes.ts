import { Bus, type BusMessage, type Subscription } from '@holdpoint/bus';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { Logger, Repeater } from '@holdpoint/service';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { directoryIn } from '../directory';
import { randomId, Store, type UnitOfWork } from '../store';
import { Watch } from './watch';

const SUBJECT = 'holdpoint.service.gate-service.changed';
const SWEEP_EVERY_MS = 5000;
// More would not fit one message, so the other replicas are told to sweep instead.
const MAX_IDS = 10_000;

interface Notice {
  workspace: string;
  access: boolean;
  ids: string[] | null;
  /** The log has not grown, so those who follow it may sleep on. */
  isBesideLog?: true;
}

/**
 * Wakes whoever waits on a gate, a task or a workspace's log. Replicas tell each other by a core NATS message right
 * after each commit. That message can be lost, so a slow sweep of the log stands behind it.
 */
@Injectable()
export class Changes implements OnModuleInit, OnModuleDestroy {
  readonly replica = randomId();
  isStopping = false;
  private readonly watches = new Map<string, Set<Watch>>();
  private readonly listeners: ((id?: string) => void)[] = [];
  private readonly accessListeners: (() => void)[] = [];
  private readonly sweeper: Repeater;
  private subscriptions: Subscription[] = [];
  private swept = new Map<string, number>();

  constructor(
    store: Store,
    private readonly database: Database,
    private readonly bus: Bus,
    logger: Logger,
  ) {
    this.sweeper = new Repeater({
      name: 'wake sweep',
      everyMs: SWEEP_EVERY_MS,
      logger,
      run: () => this.sweep(),
    });
    store.afterCommit((unit) => this.announce(unit));
  }

  async onModuleInit(): Promise<void> {
    this.swept = await readHeads(this.database);
    this.subscriptions = [
      await this.bus.subscribe(SUBJECT, (message) => this.hear(message)),
      this.bus.onReconnect(() => this.wake({ workspace: '', access: true, ids: null })),
    ];
    this.sweeper.start();
  }

  /** Ends every wait, so that its runner asks again elsewhere. */
  endWaits(): void {
    this.isStopping = true;
    for (const watches of this.watches.values()) for (const watch of watches) watch.end();
  }

  async onModuleDestroy(): Promise<void> {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
    await this.sweeper.stop();
  }

  /** Watch first and read second, or a change between the two is missed. With no `id`, any event wakes it. */
  async watching<T>(
    workspace: string,
    id: string | null,
    signal: AbortSignal | undefined,
    work: (watch: Watch) => Promise<T>,
  ): Promise<T> {
    const key = keyOf(workspace, id);
    const watch = new Watch();
    const end = () => watch.end();
    const watches = this.watches.get(key) ?? new Set();
    this.watches.set(key, watches.add(watch));
    signal?.addEventListener('abort', end);
    if (this.isStopping || signal?.aborted) end();
    try {
      return await work(watch);
    } finally {
      signal?.removeEventListener('abort', end);
      watches.delete(watch);
      if (watches.size === 0) this.watches.delete(key);
    }
  }

  /** The position up to which the sweep has covered for lost messages. */
  sweptTo(workspace: string): number {
    return this.swept.get(workspace) ?? 0;
  }

  /** `listener` hears of each id that changes, and with none of the start of a sweep. */
  onChange(listener: (id?: string) => void): void {
    this.listeners.push(listener);
  }

  onAccessChange(listener: () => void): void {
    this.accessListeners.push(listener);
  }

  /** For a change that is no event, such as the end of a session. */
  announceAccessChange(workspace: string): void {
    this.wakeEverywhere({ workspace, access: true, ids: [] });
  }

  /** Wakes those who watch something that has no events. No sweep covers it. */
  announceBesideLog(workspace: string, id: string): void {
    this.wakeEverywhere({ workspace, access: false, ids: [id], isBesideLog: true });
  }

  private announce(unit: UnitOfWork): void {
    const { workspace, changed } = unit;
    const access = directoryIn(unit).hasChanged;
    this.wake({ workspace, access, ids: [] });
    for (const [id, state] of changed) this.notify(workspace, id, state);

    const ids = [...changed.keys()];
    const tell = () => this.tellOthers({ workspace, access, ids: ids.length > MAX_IDS ? null : ids });
    // Our own runners are answered first. A revocation is on its way before anyone hears of it.
    if (access) tell();
    else setImmediate(tell);
  }

  private wakeEverywhere(notice: Notice): void {
    this.wake(notice);
    this.tellOthers(notice);
  }

  private tellOthers(notice: Notice): void {
    this.bus.publish(SUBJECT, JSON.stringify({ replica: this.replica, ...notice }));
  }

  private hear({ data }: BusMessage): void {
    const notice = JSON.parse(Buffer.from(data).toString()) as Notice & { replica: string };
    if (notice.replica !== this.replica) this.wake(notice);
  }

  private wake({ workspace, access, ids, isBesideLog }: Notice): void {
    if (access) for (const listener of this.accessListeners) listener();
    if (!ids) return this.sweeper.nudge();
    for (const id of isBesideLog ? ids : [...ids, null]) this.notify(workspace, id);
  }

  private notify(workspace: string, id: string | null, state?: unknown): void {
    if (id) for (const listener of this.listeners) listener(id);
    for (const watch of this.watches.get(keyOf(workspace, id)) ?? []) watch.notify(state);
  }

  /** Costs as much as what has happened since the last sweep, however many are waiting. */
  private async sweep(): Promise<void> {
    for (const listener of this.listeners) listener();
    for (const [workspace, head] of await readHeads(this.database)) {
      const from = this.sweptTo(workspace);
      if (head > from && this.watches.size > 0) {
        const rows = await this.database.query<{ stream: string; task: string }>(
          `SELECT DISTINCT stream, task FROM gate.events
           WHERE workspace = $1 AND position > $2 AND position <= $3 AND task IS NOT NULL AND type <> 'holdpoint.gate.requested.v1'`,
          [workspace, from, head],
        );
        this.wake({
          workspace,
          access: false,
          ids: rows.flatMap(({ stream, task }) => [/^gate-(.+)/.exec(stream)?.[1] ?? task, task]),
        });
      }
      this.swept.set(workspace, head);
    }
  }
}

const keyOf = (workspace: string, id: string | null) => `${workspace}/${id ?? ''}`;

import { rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdpoint } from '@holdpoint/client';
import type { Fault as ChatFault } from '@holdpoint/testing/chat';
import { type Cluster, REPLICAS } from '../cluster/cluster';
import type { Server } from '../cluster/server';
import type { Stage } from '../load/call';
import type { Random } from '../random';
import type { Fault } from './plan';
import { revokeDuringRequest } from './revocation';

const CHAT_CALLS_TO_FAIL = 4;

export interface StruckFault extends Fault {
  startedAtMs: number;
  endedAtMs: number;
}

/** Carries out a plan. Faults overlap, except that those of one lane take turns. */
export class Injector {
  readonly struck: StruckFault[] = [];
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly stage: Stage,
    private readonly admin: Holdpoint,
    private readonly random: Random,
    /** The last chance to look at the broker's files. */
    private readonly beforeWipe: () => Promise<void>,
  ) {}

  /** Resolves once every fault has been undone. */
  async run(plan: Fault[]): Promise<void> {
    await Promise.all(
      plan.map(async (fault) => {
        await delay(fault.atMs);
        const lane = laneOf(fault);
        const turn = (this.turns.get(lane) ?? Promise.resolve()).then(async () => {
          const startedAtMs = Date.now();
          if (await this.strike(fault)) this.struck.push({ ...fault, startedAtMs, endedAtMs: Date.now() });
        });
        this.turns.set(lane, turn);
        await turn;
      }),
    );
  }

  /** Resolves to whether it met its target. */
  private strike(fault: Fault): Promise<boolean> {
    const { postgres, nats, folders } = this.cluster;
    switch (fault.kind) {
      case 'kill a replica':
        return this.killReplica(fault);
      case 'kill another service':
        return this.kill(fault);
      case 'pause':
      case 'long pause':
        return this.pause(fault);
      case 'cut Postgres':
        return this.disturb(fault, 'postgres', 'cut');
      case 'stall Postgres':
        return this.disturb(fault, 'postgres', 'stall');
      case 'cut NATS':
        return this.disturb(fault, 'nats', 'cut');
      case 'stall NATS':
        return this.disturb(fault, 'nats', 'stall');
      case 'restart Postgres':
        return this.restart(fault, postgres, () => postgres.stop());
      case 'crash Postgres':
        // Its "immediate" stop: no checkpoint, so the next start recovers from the write-ahead log.
        return postgres.crash('SIGQUIT').then(() => true);
      case 'kill Postgres':
        return postgres.crash('SIGKILL').then(() => true);
      case 'crash NATS':
        return nats.crash('SIGKILL').then(() => true);
      case 'wipe NATS':
        return this.restart(fault, nats, async () => {
          await nats.kill();
          await this.beforeWipe();
          await rm(folders.brokerStore, { recursive: true });
        });
      case 'fill the disk':
        return this.fillDisk(fault);
      case 'revoke during a request':
        return revokeDuringRequest(this.stage, this.admin, fault, this.random);
      case 'fail chat calls':
        return this.failChatCalls(fault);
    }
  }

  private async killReplica(fault: Fault): Promise<boolean> {
    const wasRunning = await this.kill(fault);
    await this.cluster.ready([fault.target]);
    return wasRunning;
  }

  private async kill({ target, forMs }: Fault): Promise<boolean> {
    const service = this.cluster.services.get(target)!;
    const wasRunning = await service.kill();
    await delay(forMs);
    service.start();
    return wasRunning;
  }

  private async pause({ target, forMs }: Fault): Promise<boolean> {
    const service = this.cluster.services.get(target)!;
    const wasRunning = service.signal('SIGSTOP');
    await delay(forMs);
    service.signal('SIGCONT');
    return wasRunning;
  }

  private async disturb({ target, forMs }: Fault, server: 'postgres' | 'nats', how: 'cut' | 'stall') {
    const links = [...this.cluster.services.values()]
      .filter(({ options }) => target === 'everyone' || target === options.name)
      .map(({ options }) => options.links[server]);
    for (const link of links) link[how]();
    await delay(forMs);
    for (const link of links) link.heal();
    return links.length > 0;
  }

  private async restart({ forMs }: Fault, server: Server, end: () => Promise<void>): Promise<boolean> {
    await end();
    await delay(forMs);
    await server.start();
    return true;
  }

  private async fillDisk({ forMs }: Fault): Promise<boolean> {
    const { postgres, nats, disk } = this.cluster;
    const fill = async () => {
      await disk!.fill();
      await delay(forMs);
      await disk!.free();
      await this.cluster.ready(REPLICAS);
    };
    await postgres.survive(() => nats.survive(fill));
    return true;
  }

  private async failChatCalls({ target, atMs, forMs }: Fault): Promise<boolean> {
    const { faults } = this.cluster.outside.chats.find(({ platform }) => platform === target)!;
    const random = this.random.fork(atMs);
    const spent = new AbortController();
    let failed = 0;
    const remove = faults.add(({ kind }) => {
      if (kind === 'other' || spent.signal.aborted) return undefined;
      if (++failed === CHAT_CALLS_TO_FAIL) spent.abort();
      return random.pick<ChatFault>([
        { type: 'server_error' },
        { type: 'rate_limit', retryAfterSeconds: 1 },
        { type: 'drop', when: 'before' },
        { type: 'drop', when: 'after' },
        { type: 'hold', until: delay(1500) },
      ]);
    });
    await delay(forMs, undefined, { signal: spent.signal }).catch(() => undefined);
    remove();
    return failed > 0;
  }
}

/**
 * Faults on the replicas and the servers take turns, and a kill lasts until its replica is back. A service cannot
 * start while a server is away, so a slow machine would otherwise spend most of a run with no replica to test.
 */
function laneOf({ kind, target }: Fault): string {
  const isCentral =
    [...REPLICAS, 'everyone', 'postgres', 'nats'].includes(target) || kind === 'revoke during a request';
  return isCentral && kind !== 'long pause' ? 'central' : target;
}

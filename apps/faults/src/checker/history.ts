// Each gate's story, from the log and from its clients. It does not use the aggregate, whose bugs it would share.
import type { EventType, GateStatus, LoggedEvent } from '@holdpoint/contracts';
import type { Evidence, Operation, Sight } from '../evidence';

const STATUS_AFTER: Partial<Record<EventType, GateStatus>> = {
  'holdpoint.gate.requested.v1': 'pending',
  'holdpoint.gate.expired.v1': 'expired',
  'holdpoint.gate.withdrawn.v1': 'withdrawn',
  'holdpoint.gate.claimed.v1': 'claimed',
};

export const statusAfter = (event: LoggedEvent): GateStatus | undefined => {
  if (event.type !== 'holdpoint.gate.decided.v1') return STATUS_AFTER[event.type];
  return event.data.decision.verdict === 'approve' ? 'approved' : 'rejected';
};

export class History {
  readonly events: LoggedEvent[] = [];
  readonly operations: Operation[] = [];

  constructor(readonly id: string) {}

  all<T extends EventType>(type: T): LoggedEvent<T>[] {
    return this.events.filter((event): event is LoggedEvent & LoggedEvent<T> => event.type === type);
  }

  /** Every status that the log gives it, in order. */
  get statuses(): GateStatus[] {
    return this.events.flatMap((event) => statusAfter(event) ?? []);
  }

  get status(): GateStatus | undefined {
    return this.statuses.at(-1);
  }

  get deadline(): string | undefined {
    return this.all('holdpoint.gate.requested.v1')[0]?.data.deadline ?? undefined;
  }

  get decision() {
    return this.all('holdpoint.gate.decided.v1')[0]?.data.decision;
  }

  /** The gate whose offer it was opened for, by its runner's word or else by the log's. */
  get revises(): string | undefined {
    return this.operations.find(({ revises }) => revises)?.revises ?? this.decision?.offer;
  }

  get outcome(): string | undefined {
    return this.all('holdpoint.gate.completed.v1')[0]?.data.outcome.result;
  }

  get settledAt(): string | undefined {
    return this.events.find((event) => (statusAfter(event) ?? 'pending') !== 'pending')?.time;
  }

  get sights(): Sight[] {
    return this.operations.flatMap(({ saw }) => saw ?? []);
  }

  succeeded(kind: Operation['kind']): Operation[] {
    return this.operations.filter((each) => each.kind === kind && each.result === 'succeeded');
  }

  /** The claims and the requests that were told to run the action. */
  get granted(): Operation[] {
    const claiming = this.succeeded('open').filter(
      ({ claimKey, saw }) => claimKey && saw?.status === 'claimed',
    );
    return [...claiming, ...this.succeeded('claim')];
  }

  /** The runner's waits, whether they only read or would claim too. */
  get waits(): Operation[] {
    return this.operations.filter(
      ({ kind, isWaiting, code }) => kind === 'wait' || (isWaiting && code !== 'left'),
    );
  }

  get hasWaited(): boolean {
    return (
      this.all('holdpoint.gate.requested.v1')[0]?.data.ruling.outcome !== 'allow' && !this.decision?.offer
    );
  }

  /** The operations that may have brought about this person's verdict. */
  causesOf({ verdict, by }: { verdict: string; by: { name: string } }): Operation[] {
    return this.operations.filter(
      (each) => each.result !== 'failed' && each.verdict === verdict && each.by === by.name,
    );
  }
}

export function historiesOf({ log, operations }: Evidence): History[] {
  const histories = new Map<string, History>();
  const of = (id: string) => histories.get(id) ?? histories.set(id, new History(id)).get(id)!;
  for (const line of log) {
    const event = JSON.parse(line) as LoggedEvent;
    if (event.type?.startsWith('holdpoint.gate.')) of(event.subject).events.push(event);
  }
  for (const operation of operations) if (operation.gateId) of(operation.gateId).operations.push(operation);
  return [...histories.values()];
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

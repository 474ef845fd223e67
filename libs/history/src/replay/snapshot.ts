import {
  type GateStatus,
  isGateEvent,
  isTaskEvent,
  type LastingGrant,
  type LoggedEvent,
  type Person,
  type Pruning,
} from '@holdpoint/contracts';
import {
  evolveGate,
  evolveLastingGrant,
  evolveTask,
  type GateState,
  isOpen,
  lastingGrantIdsIn,
  type TaskState,
} from '@holdpoint/gate';

type Ending = GateStatus | 'erased' | 'pruned';

/** How a workspace stood after some of its events. Of a gate that has ended only the id and the count are kept. */
export class Snapshot {
  last: LoggedEvent | undefined;
  readonly ended: Partial<Record<Ending, number>> = {};
  readonly openGates = new Map<string, GateState>();
  readonly tasks = new Map<string, TaskState>();
  /** Those that have lapsed too. */
  readonly lastingGrants = new Map<string, LastingGrant>();
  readonly people = new Map<string, Person>();
  /** Each agent's policy version. */
  readonly agents = new Map<string, number>();
  private readonly seenGates = new Set<string>();

  apply(event: LoggedEvent): void {
    this.last = event;
    if (isGateEvent(event)) this.applyToGate(event);
    applyToTask(this.tasks, event);
    applyToLastingGrants(this.lastingGrants, event);
    const { type, data } = event;
    if (type === 'holdpoint.person.added.v1' || type === 'holdpoint.person.changed.v1')
      this.people.set(data.person.name, data.person);
    if (type === 'holdpoint.person.removed.v1') this.people.delete(data.name);
    if (type === 'holdpoint.policy.saved.v1') this.agents.set(data.agent, data.version);
    if (type === 'holdpoint.agent.removed.v1') this.agents.delete(data.name);
    if (type === 'holdpoint.content.erased.v1') this.count('erased');
    if (type === 'holdpoint.content.pruned.v1') this.applyPruning(data);
  }

  private applyToGate(event: Parameters<typeof evolveGate>[1]): void {
    const before = this.openGates.get(event.subject);
    if (!before && event.type !== 'holdpoint.gate.requested.v1') return;
    const gate = evolveGate(before, event);
    this.seenGates.add(gate.id);
    if (isOpen(gate) && !gate.offer) return void this.openGates.set(gate.id, gate);
    this.openGates.delete(gate.id);
    this.count(gate.status);
  }

  /** Where an archive has brought the tasks back, their gates have been counted by how they ended. */
  private applyPruning({ gateIds, taskIds }: Pruning): void {
    const unseen = gateIds.filter((id) => !this.seenGates.delete(id)).length;
    if (unseen > 0) this.count('pruned', unseen);
    for (const id of gateIds) this.openGates.delete(id);
    for (const id of taskIds) this.tasks.delete(id);
  }

  private count(ending: Ending, more = 1): void {
    this.ended[ending] = (this.ended[ending] ?? 0) + more;
  }
}

export function applyToTask(tasks: Map<string, TaskState>, event: LoggedEvent): void {
  if (!isGateEvent(event) && !isTaskEvent(event)) return;
  const { id } = event.data.task;
  const task = tasks.get(id);
  if (task || event.type === 'holdpoint.task.started.v1') tasks.set(id, evolveTask(task ?? null, event));
}

export function applyToLastingGrants(grants: Map<string, LastingGrant>, event: LoggedEvent): void {
  for (const id of lastingGrantIdsIn(event)) {
    const grant = evolveLastingGrant(grants.get(id) ?? null, event);
    if (grant) grants.set(id, grant);
    else grants.delete(id);
  }
}

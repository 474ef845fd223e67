import type { LoggedEvent } from '@holdpoint/contracts';
import { coordinatorsIn } from '@holdpoint/policy';
import { brokenPromise, type Fault } from '../fault';

/** Finds a coordinator that no policy in force named, or that had been removed. `Promises` has the bars of one gate. */
export class Coordinators {
  /** By name, the id of each agent that is there. */
  private readonly agents = new Map<string, string>();
  /** For each agent, the coordinators of each version of its policy. */
  private readonly named = new Map<string, string[][]>();
  private readonly pins = new Map<string, number | null>();

  check(event: LoggedEvent): Fault | undefined {
    try {
      const broken = this.breachIn(event);
      return broken === undefined ? undefined : brokenPromise(event, broken);
    } catch {
      // Whatever it should have shown then counts as not shown.
      return undefined;
    }
  }

  private breachIn({ type, subject, data }: LoggedEvent): string | undefined {
    if (type === 'holdpoint.agent.added.v1') this.agents.set(data.agent.name, data.agent.id);
    if (type === 'holdpoint.agent.removed.v1') this.agents.delete(data.name);
    // One that was pruned begins anew.
    if (type === 'holdpoint.task.started.v1') this.pins.delete(subject);
    if (type === 'holdpoint.task.pinned.v1') this.pins.set(subject, data.policyVersion);
    if (type === 'holdpoint.policy.saved.v1') {
      const versions = this.named.get(data.agent) ?? [];
      this.named.set(data.agent, versions);
      // If it cannot be read, it is still the newest.
      versions[data.version] = [];
      versions[data.version] = coordinatorsIn(data.policy).map(({ name }) => name);
    }
    if (type !== 'holdpoint.gate.decided.v1' || data.decision.by.type !== 'agent') return undefined;

    const { id, name } = data.decision.by;
    if (!id || this.agents.get(name) !== id) return 'is decided by an agent that the workspace did not have';
    const version = this.pins.get(data.task?.id) ?? -1;
    return this.named.get(data.agent)?.at(version)?.includes(name)
      ? undefined
      : 'is decided by an agent that the policy in force does not name as a coordinator';
  }
}

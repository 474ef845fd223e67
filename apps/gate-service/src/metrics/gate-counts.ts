import { PLATFORMS } from '@holdpoint/catalogue';
import { type Fact, Kind } from '@holdpoint/contracts';
import type { GateState } from '@holdpoint/gate';
import type { Metrics } from '@holdpoint/service';
import { GateProjection } from '../gates';
import type { UnitOfWork } from '../store';

const ENDINGS = ['approved', 'rejected', 'expired', 'withdrawn'] as const;

/**
 * Counts what this replica has committed. Each event is committed once, by one replica, so the sum over replicas
 * is right, and neither a repeated request nor a replay of the stream adds to it.
 */
export class GateCounts {
  private readonly workspaces = new Set<string>();
  private readonly opened;
  private readonly settled;
  private readonly approvals;
  private readonly decisionTime;
  private readonly failedCards;

  constructor(metrics: Metrics) {
    this.opened = metrics.counter({
      name: 'holdpoint_gates_opened_total',
      help: 'Gates opened.',
      labels: ['workspace', 'kind'],
    });
    this.settled = metrics.counter({
      name: 'holdpoint_gates_settled_total',
      help: 'Gates that stopped being pending, by how.',
      labels: ['workspace', 'kind', 'ending'],
    });
    this.approvals = metrics.counter({
      name: 'holdpoint_approvals_ended_total',
      help: 'Approvals that were claimed, or withdrawn before a claim.',
      labels: ['workspace', 'ending'],
    });
    this.decisionTime = metrics.histogram({
      name: 'holdpoint_gate_decision_seconds',
      help: 'From a request to its approval or rejection, by who decided.',
      labels: ['workspace', 'decider'],
      buckets: [1, 5, 15, 30, 60, 120, 300, 900, 3600, 14_400, 86_400],
    });
    this.failedCards = metrics.counter({
      name: 'holdpoint_cards_failed_total',
      help: 'Cards that a notifier gave up on.',
      labels: ['workspace', 'platform'],
    });
  }

  /** Starts a workspace's series at zero. Prometheus sees no increase in one that first appears as 1. */
  expect(workspace: string): void {
    if (this.workspaces.has(workspace)) return;
    this.workspaces.add(workspace);
    for (const kind of Kind.options) {
      this.opened.inc({ workspace, kind }, 0);
      for (const ending of ENDINGS) this.settled.inc({ workspace, kind, ending }, 0);
    }
    for (const ending of ['claimed', 'withdrawn']) this.approvals.inc({ workspace, ending }, 0);
    for (const decider of ['person', 'model']) this.decisionTime.zero({ workspace, decider });
    for (const platform of PLATFORMS) this.failedCards.inc({ workspace, platform }, 0);
  }

  count(unit: UnitOfWork): void {
    const { workspace, facts } = unit;
    this.expect(workspace);
    for (const fact of facts) {
      if (fact.type === 'holdpoint.card.reported.v1') {
        const { status, platform } = fact.data.delivery;
        if (status === 'failed') this.failedCards.inc({ workspace, platform });
      } else {
        const gate = unit.of(GateProjection).changed.get(fact.subject)?.state;
        if (gate) this.countOfGate(workspace, fact, gate);
      }
    }
  }

  private countOfGate(workspace: string, { type, time, data }: Fact, gate: GateState): void {
    const { kind } = gate;
    const settle = (ending: (typeof ENDINGS)[number]) => this.settled.inc({ workspace, kind, ending });
    switch (type) {
      case 'holdpoint.gate.requested.v1':
        return this.opened.inc({ workspace, kind });
      case 'holdpoint.gate.decided.v1': {
        const seconds = (Date.parse(time) - Date.parse(gate.requestedAt)) / 1000;
        this.decisionTime.observe({ workspace, decider: data.decision.by.type }, seconds);
        return settle(data.decision.verdict === 'reject' ? 'rejected' : 'approved');
      }
      case 'holdpoint.gate.expired.v1':
        return settle('expired');
      case 'holdpoint.gate.withdrawn.v1':
        return gate.decision ? this.approvals.inc({ workspace, ending: 'withdrawn' }) : settle('withdrawn');
      case 'holdpoint.gate.claimed.v1':
        return this.approvals.inc({ workspace, ending: 'claimed' });
      default:
        return;
    }
  }
}

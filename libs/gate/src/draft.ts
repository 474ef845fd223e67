import {
  type Act,
  type Decision,
  type EventData,
  type Fact,
  type GateEventBase,
  type GateEventType,
  isGateEvent,
  type TaskEventType,
  type WithdrawalReason,
} from '@holdpoint/contracts';
import type { Origin } from './commands';
import { nextDue } from './due';
import { evolveGate } from './evolve-gate';
import { evolveTask, type TaskFact } from './evolve-task';
import { type GateState, isOpen, type Scope, type TaskState, turnGateView } from './state';

export const SYSTEM: Origin = {
  by: { type: 'system', id: 'holdpoint', name: 'Holdpoint' },
  via: 'holdpoint',
};

/** The facts of one command so far, and the state that they lead to. The scope that it started from is untouched. */
export class Draft {
  private readonly facts: TaskFact[] = [];
  private readonly gates: Map<string, GateState>;
  private current: TaskState | null;

  constructor(
    scope: Scope,
    readonly now: string,
  ) {
    this.current = scope.task;
    this.gates = new Map(scope.gates);
  }

  /** For trying something out. */
  copy(): Draft {
    return new Draft({ task: this.current, gates: this.gates }, this.now);
  }

  get hasTask(): boolean {
    return this.current !== null;
  }

  get task(): TaskState {
    if (!this.current) throw new Error('The command needs a task, and its scope has none.');
    return this.current;
  }

  find(gateId: string): GateState | undefined {
    return this.gates.get(gateId);
  }

  gate(gateId: string): GateState {
    const gate = this.find(gateId);
    if (!gate) throw new Error(`The command needs the gate ${gateId}, and its scope lacks it.`);
    return gate;
  }

  openGates(): GateState[] {
    return [...this.gates.values()].filter(isOpen);
  }

  act({ by, via }: Origin, note?: string | null): Act {
    return { by, via, note: note || null, at: this.now };
  }

  record(fact: TaskFact): void {
    this.facts.push(fact);
    this.current = evolveTask(this.current, fact);
    if (isGateEvent(fact)) this.gates.set(fact.subject, evolveGate(this.find(fact.subject), fact));
  }

  onGate<T extends GateEventType>(
    gateId: string,
    type: T,
    data: Omit<EventData<T>, keyof GateEventBase>,
  ): void {
    const gate = this.gate(gateId);
    const { agent, task, callId, turn, labels } = gate;
    const whole: GateEventBase = { agent, task, callId, turn, labels, ...standing(gate), ...data };
    this.record({ type, subject: gateId, time: this.now, data: whole } as Fact<GateEventType>);
  }

  onTask<T extends TaskEventType>(type: T, data: Omit<EventData<T>, 'agent' | 'task'>): void {
    const { id, key, title, agent } = this.task;
    const whole: object = { agent, task: { id, key, title }, ...data };
    this.record({ type, subject: id, time: this.now, data: whole } as Fact<TaskEventType>);
  }

  decide(gateId: string, decision: Act & Pick<Decision, 'verdict'> & Partial<Decision>): void {
    const whole = { answers: null, mode: null, grant: false, onBehalfOf: null, masked: false, ...decision };
    this.onGate(gateId, 'holdpoint.gate.decided.v1', { decision: whole });
  }

  /** Of a rejected gate, only the offer is still open. */
  withdraw(gateId: string, reason: WithdrawalReason, origin: Origin, note?: string | null): void {
    const type = this.gate(gateId).offer
      ? 'holdpoint.gate.offer-withdrawn.v1'
      : 'holdpoint.gate.withdrawn.v1';
    this.onGate(gateId, type, { withdrawal: { reason, ...this.act(origin, note) } });
  }

  /** Announces a waiting turn whose last gate has settled. */
  closeTurn(): void {
    const turn = this.current?.turn;
    if (turn?.status !== 'waiting' || turn.gates.some(({ status }) => status === 'pending')) return;
    this.onTask('holdpoint.turn.ready.v1', { turn: turn.id, gates: turn.gates.map(turnGateView) });
  }

  /** Each gate event tells how its gate stood when the command ended, so no consumer acts on a passing state. */
  finish(): { facts: TaskFact[]; scope: Scope } {
    this.closeTurn();
    for (const fact of this.facts) {
      if (isGateEvent(fact)) Object.assign(fact.data, standing(this.gate(fact.subject)));
    }
    return { facts: this.facts, scope: { task: this.current, gates: this.gates } };
  }
}

const standing = (gate: GateState) => ({
  status: gate.status,
  awaiting: gate.awaiting,
  dueAt: nextDue(gate)?.at ?? null,
});

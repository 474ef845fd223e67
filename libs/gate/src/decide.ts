import { claim, complete, lapse, withdraw } from './claim';
import type { Command, Refusal } from './commands';
import { coordinate } from './coordinator';
import { Draft, SYSTEM } from './draft';
import { type Due, overdue } from './due';
import type { TaskFact } from './evolve-task';
import { open } from './open';
import { recheck } from './recheck';
import { restartTask, takeOver } from './restart';
import { passToPerson, review } from './review';
import type { Scope } from './state';
import { changePolicy, endTask, restore, revokeGrant, sendMessage, startTask, stopTask } from './task';
import { answerAtTerminal } from './terminal';
import { giveVerdict, reassign } from './verdict';

export interface Decided {
  /** To be stored also where the command is refused: an overdue gate settles, and a changed call is withdrawn. */
  facts: TaskFact[];
  /** The scope once the facts are folded into it. */
  scope: Scope;
  refusal: Refusal | null;
}

/** Deadlines are enforced here, before the command, so no late or missing timer can let an approval through. */
export function decide(scope: Scope, command: Command, now: string): Decided {
  const draft = new Draft(scope, now);
  // What a restored log lacks may be a verdict or a claim, so "expired" and "unclaimed" could be untrue.
  for (const gateId of command.type === 'restore' ? [] : scope.gates.keys()) {
    for (let due; (due = overdue(draft.gate(gateId), now));) applyDue(draft, gateId, due);
  }
  draft.closeTurn();
  const refusal = apply(draft, command) ?? null;
  return { refusal, ...draft.finish() };
}

/** Whether the scope must hold all the task's open gates. Most commands need only the gate that they name. */
export function needsOpenGates({ task, gates }: Scope, command: Command, now: string): boolean {
  switch (command.type) {
    case 'stop':
    case 'end':
    case 'restore':
    case 'changePolicy':
      return true;
    case 'restart':
      return task?.status === 'active' && task.haltedBy !== null;
    case 'decide':
      return gates.get(command.gateId)?.safetyHold?.enforcement === 'soft';
    case 'open':
      if (command.ruling.outcome === 'deny' && command.request.safetyHold?.enforcement === 'soft')
        return true;
      if (task?.turn?.status !== 'waiting') return false;
      return (
        command.request.onBusy === 'supersede' ||
        // There an overdue review is a rejection, which may end the turn.
        task.unattended ||
        task.turn.gates.some(
          ({ status, deadline }) => status === 'pending' && deadline !== null && deadline <= now,
        )
      );
    default:
      return false;
  }
}

function applyDue(draft: Draft, gateId: string, { what, at }: Due): void {
  switch (what) {
    case 'expiry':
      return draft.onGate(gateId, 'holdpoint.gate.expired.v1', { deadline: at });
    case 'unclaimed':
      return draft.withdraw(gateId, 'unclaimed', SYSTEM);
    case 'review':
      return passToPerson(draft, gateId, 'No review arrived in time.');
    case 'reminder':
      return draft.onGate(gateId, 'holdpoint.gate.reminded.v1', {});
    case 'escalation':
      return draft.onGate(gateId, 'holdpoint.gate.escalated.v1', {
        to: draft.gate(gateId).approval.escalate?.to ?? [],
      });
  }
}

function apply(draft: Draft, command: Command): Refusal | void {
  switch (command.type) {
    case 'start':
      return startTask(draft, command);
    case 'open':
      return open(draft, command);
    case 'decide':
      return giveVerdict(draft, command);
    case 'coordinate':
      return coordinate(draft, command);
    case 'claim':
      return claim(draft, command);
    case 'complete':
      return complete(draft, command);
    case 'withdraw':
      return withdraw(draft, command);
    case 'answerAtTerminal':
      return answerAtTerminal(draft, command);
    case 'reassign':
      return reassign(draft, command);
    case 'recheck':
      return recheck(draft, command.gateId, command.roster);
    case 'review':
      return review(draft, command);
    case 'lapse':
      return lapse(draft, command);
    case 'tick':
      return;
    case 'stop':
      return stopTask(draft, command);
    case 'restart':
      return restartTask(draft, command);
    case 'takeOver':
      return takeOver(draft, command);
    case 'end':
      return endTask(draft, command);
    case 'message':
      return sendMessage(draft, command);
    case 'revoke':
      return revokeGrant(draft, command);
    case 'restore':
      return restore(draft, command);
    case 'changePolicy':
      return changePolicy(draft, command);
  }
}

import {
  type ClaimRequest,
  type DecisionRequest,
  type Erasure,
  type ErasureRequest,
  type Gate,
  type NoteRequest,
  type OutcomeRequest,
  ProblemError,
  type ReassignmentRequest,
  type Reassignments,
  type ReassignmentsRequest,
} from '@holdpoint/contracts';
import { type Command, dependsOnRoster, type GateState } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee, lackOfRole, notFound, originOf } from '../access/caller';
import { assertNamesExist, namesAt } from '../access/names';
import { isRuledStricter, policyOf } from '../policy/ruling';
import { agentNamed } from '../policy/versions';
import type { Batch } from '../store/batch';
import { Store } from '../store/store';
import { gateAfter, orThrow } from './answer';
import { Digester } from './digester';
import { eraseGate } from './erasure';
import { withPickedOptions } from './picked-options';
import { Redaction } from './redaction';
import { logRefusal } from './refusals';
import { traceGate } from './trace';

const ABOUT_ONE_GATE = new Set(['not_found', 'erased', 'already_settled', 'invalid_request']);

/** What people and runners do to a gate that exists, whichever transport they came by. */
@Injectable()
export class GateCommands {
  constructor(
    private readonly store: Store,
    private readonly redaction: Redaction,
    private readonly digester: Digester,
  ) {}

  /** Checks the role itself, because an attempt by someone who may not decide is logged. */
  async decide(
    caller: Caller,
    gateId: string,
    { verdict, mode, grant, shownHash, ...texts }: DecisionRequest,
  ): Promise<Gate> {
    const origin = originOf(caller);
    const wasBarred = lackOfRole(caller, ['approver']);
    const masked = await this.redaction.mask(caller, wasBarred ? {} : texts);

    const answer = await this.store.commitAs(caller, { gates: [gateId] }, async (batch, caller) => {
      const barred = wasBarred ?? lackOfRole(caller, ['approver']);
      const gate = await batch.gate(gateId);
      if (!gate) return barred ?? notFound('gate');
      const giveVerdict = async () => {
        if (dependsOnRoster(gate)) await batch.recheck(gateId);
        const { roles, agents, groups } = caller;
        const decided = await batch.run(gate.task.id, {
          type: 'decide',
          gateId,
          ...{ ...origin, roles, agents, groups },
          ...{ verdict, mode, grant, shownHash, ...masked },
          ...withPickedOptions(gate, texts, masked),
        });
        return gateAfter(batch, gateId, decided);
      };
      const answer = barred ?? (await giveVerdict());
      if (!(answer instanceof ProblemError) || answer.code !== 'forbidden') return answer;
      await logRefusal(batch, gateId, origin, answer.message);
      return barred ?? (canSee(caller, gate.agent) ? answer : notFound('gate'));
    });
    return traced(orThrow(answer));
  }

  claim(caller: Caller, gateId: string, { ask, claimKey }: ClaimRequest): Promise<Gate> {
    const askDigests = this.digester.of('ask', gateId, ask);
    const keyDigests = this.digester.of('claim key', gateId, claimKey);
    return this.run(caller, gateId, async (gate, batch) => {
      const task = (await batch.task(gate.task.id))!;
      const agent = await agentNamed(batch, gate.agent);
      const policy = await policyOf(batch, agent, task);
      // A save judges the masked call. This is the raw one, so nothing slips between the two.
      const isRulingChanged = gate.status === 'approved' && isRuledStricter(gate, ask, agent, task, policy);
      return { type: 'claim', gateId, ...originOf(caller), askDigests, keyDigests, isRulingChanged };
    });
  }

  async reportOutcome(caller: Caller, gateId: string, { result, ...texts }: OutcomeRequest): Promise<Gate> {
    const { summary } = await this.redaction.mask(caller, texts);
    return this.run(caller, gateId, () => ({ type: 'complete', gateId, result, summary }));
  }

  async withdraw(caller: Caller, gateId: string, request: NoteRequest): Promise<Gate> {
    const { note } = await this.redaction.mask(caller, request);
    return this.run(caller, gateId, () => ({ type: 'withdraw', gateId, ...originOf(caller), note }));
  }

  async reassign(caller: Caller, gateId: string, request: ReassignmentRequest): Promise<Gate> {
    return this.handOver(caller, gateId, await this.maskReason(caller, request));
  }

  /** Each gate is a command of its own, so one that has settled meanwhile does not keep the others back. */
  async reassignMany(caller: Caller, { gateIds, ...request }: ReassignmentsRequest): Promise<Reassignments> {
    const masked = await this.maskReason(caller, request);
    await assertNamesExist(
      this.store.directory(caller.workspace),
      ['person', 'group'],
      namesAt('approvers', request.approvers),
    );
    const result: Reassignments = { reassigned: [], refused: [] };
    const one = (gateId: string) =>
      this.handOver(caller, gateId, masked).then(
        () => result.reassigned.push(gateId),
        (error: unknown) => {
          if (!(error instanceof ProblemError) || !ABOUT_ONE_GATE.has(error.code)) throw error;
          result.refused.push({ gateId, detail: error.message });
        },
      );
    await Promise.all([...new Set(gateIds)].map(one));
    return result;
  }

  async erase(caller: Caller, gateId: string, request: ErasureRequest): Promise<Erasure> {
    const { reason } = await this.redaction.mask(caller, request);
    return this.store.commitAs(caller, { gates: [gateId] }, (batch) =>
      eraseGate(batch, originOf(caller), gateId, reason),
    );
  }

  private async maskReason(caller: Caller, request: ReassignmentRequest): Promise<ReassignmentRequest> {
    const { reason } = await this.redaction.mask(caller, { reason: request.reason });
    return { ...request, reason };
  }

  private handOver(caller: Caller, gateId: string, request: ReassignmentRequest): Promise<Gate> {
    return this.run(caller, gateId, async (_, batch) => {
      await assertNamesExist(batch.directory, ['person', 'group'], namesAt('approvers', request.approvers));
      return { type: 'reassign', gateId, ...originOf(caller), ...request, roster: await batch.roster() };
    });
  }

  private async run(
    caller: Caller,
    gateId: string,
    commandFor: (gate: GateState, batch: Batch) => Command | Promise<Command>,
  ): Promise<Gate> {
    const answer = await this.store.commitAs(caller, { gates: [gateId] }, async (batch, caller) => {
      const gate = await batch.gate(gateId);
      if (!gate || !canSee(caller, gate.agent)) return notFound('gate');
      return gateAfter(batch, gateId, await batch.run(gate.task.id, await commandFor(gate, batch)));
    });
    return traced(orThrow(answer));
  }
}

function traced(gate: Gate): Gate {
  traceGate(gate);
  return gate;
}

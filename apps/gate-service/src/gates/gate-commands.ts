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
} from '@holdpoint/contracts';
import type { Command, GateState } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee, hasRole, lackOfRole, notFound, originOf, outOfReach } from '../access/caller';
import { assertNamesExist, assertQuorumReachable, namesAt } from '../access/names';
import { principalOf } from '../access/principals';
import { isRuledStricter, policyOf } from '../policy/ruling';
import { agentNamed } from '../policy/versions';
import type { Batch } from '../store/batch';
import { Store } from '../store/store';
import { gateAfter, orThrow } from './answer';
import { Digester } from './digester';
import { eraseGate } from './erasure';
import { withPickedOptions } from './picked-options';
import { Redaction } from './redaction';
import { traceGate } from './trace';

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
    const barred = lackOfRole(caller, ['approver']);
    const masked = await this.redaction.mask(caller, barred ? {} : texts);
    const command: Command = {
      type: 'decide',
      gateId,
      ...origin,
      groups: caller.groups,
      verdict,
      mode,
      grant,
      shownHash,
      ...masked,
    };

    const answer = await this.store.commit(caller.workspace, { gates: [gateId] }, async (batch) => {
      const gate = await batch.gate(gateId);
      if (!gate) return barred ?? notFound('gate');
      const answer =
        barred ??
        outOfReach(caller, gate.agent) ??
        (await gateAfter(
          batch,
          gateId,
          await batch.run(gate.task.id, {
            formerApprovers: await formerApprovers(batch, gate),
            ...command,
            ...withPickedOptions(gate, texts, masked),
          }),
        ));
      if (!(answer instanceof ProblemError) || answer.code !== 'forbidden') return answer;
      await batch.record('holdpoint.decision.refused.v1', gateId, {
        ...origin,
        gateId,
        reason: answer.message,
      });
      return barred ?? (canSee(caller, gate.agent) ? answer : notFound('gate'));
    });
    return traced(orThrow(answer));
  }

  claim(caller: Caller, gateId: string, { ask, claimKey }: ClaimRequest): Promise<Gate> {
    const askDigests = this.digester.of('ask', gateId, ask);
    const keyDigests = this.digester.of('claim key', gateId, claimKey);
    return this.run(
      caller,
      gateId,
      async (gate, batch) => {
        const task = (await batch.task(gate.task.id))!;
        const agent = await agentNamed(batch, gate.agent);
        const policy = await policyOf(batch, agent, task);
        // A save judges the masked call. This is the raw one, so nothing slips between the two.
        const isRulingChanged = gate.status === 'approved' && isRuledStricter(gate, ask, agent, task, policy);
        return { type: 'claim', gateId, ...originOf(caller), askDigests, keyDigests, isRulingChanged };
      },
      caller.name,
    );
  }

  async reportOutcome(caller: Caller, gateId: string, { result, ...texts }: OutcomeRequest): Promise<Gate> {
    const { summary } = await this.redaction.mask(caller, texts);
    return this.run(caller, gateId, () => ({ type: 'complete', gateId, result, summary }));
  }

  async withdraw(caller: Caller, gateId: string, request: NoteRequest): Promise<Gate> {
    const { note } = await this.redaction.mask(caller, request);
    return this.run(caller, gateId, () => ({ type: 'withdraw', gateId, ...originOf(caller), note }));
  }

  async reassign(
    caller: Caller,
    gateId: string,
    { approvers, quorum, ...texts }: ReassignmentRequest,
  ): Promise<Gate> {
    const { reason } = await this.redaction.mask(caller, texts);
    return this.run(caller, gateId, async (gate, batch) => {
      await assertNamesExist(batch.directory, ['person', 'group'], namesAt('approvers', approvers));
      await assertQuorumReachable(batch.directory, approvers, quorum ?? gate.approval.quorum, ['quorum']);
      return { type: 'reassign', gateId, ...originOf(caller), approvers, quorum, reason };
    });
  }

  async erase(caller: Caller, gateId: string, request: ErasureRequest): Promise<Erasure> {
    const { reason } = await this.redaction.mask(caller, request);
    return this.store.commit(caller.workspace, { gates: [gateId] }, (batch) =>
      eraseGate(batch, caller, gateId, reason),
    );
  }

  private async run(
    caller: Caller,
    gateId: string,
    commandFor: (gate: GateState, batch: Batch) => Command | Promise<Command>,
    agent?: string,
  ): Promise<Gate> {
    const answer = await this.store.commit(caller.workspace, { gates: [gateId], agent }, async (batch) => {
      const gate = await batch.gate(gateId);
      if (!gate || !canSee(caller, gate.agent)) return notFound('gate');
      return gateAfter(batch, gateId, await batch.run(gate.task.id, await commandFor(gate, batch)));
    });
    return traced(orThrow(answer));
  }
}

/** The voters who have since been removed, or have lost the role, the agent or the group that let them vote. */
async function formerApprovers({ sql, workspace }: Batch, { agent, approval }: GateState): Promise<string[]> {
  const former = [];
  for (const { by } of approval.votes) {
    const person = await principalOf(sql, workspace, { type: 'person', name: by.name });
    const isNamed =
      approval.approvers?.some((name) => name === by.name || person?.groups.includes(name)) ?? true;
    if (!person || !isNamed || !hasRole(person, 'approver') || outOfReach(person, agent)) former.push(by.id);
  }
  return former;
}

function traced(gate: Gate): Gate {
  traceGate(gate);
  return gate;
}

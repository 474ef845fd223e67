import type { ClaimRequest, Gate, NoteRequest, OutcomeRequest } from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { type Caller, originOf } from '../callers';
import { Digester } from '../digests';
import { directoryIn, entryNamed } from '../directory';
import { GateCommands, taskIn } from '../gates';
import { Redaction } from '../masking';
import { isRuledStricter, policyOf } from '../policy';

/** What a runner does with a gate that it has opened. */
@Injectable()
export class Claims {
  constructor(
    private readonly gates: GateCommands,
    private readonly redaction: Redaction,
    private readonly digester: Digester,
  ) {}

  claim(caller: Caller, gateId: string, { ask, claimKey }: ClaimRequest): Promise<Gate> {
    const askDigests = this.digester.of('ask', gateId, ask);
    const keyDigests = this.digester.of('claim key', gateId, claimKey);
    return this.gates.run(caller, gateId, async (gate, unit) => {
      const task = (await taskIn(unit, gate.task.id))!;
      const agent = await entryNamed(directoryIn(unit), 'agent', gate.agent);
      const policy = await policyOf(unit, agent, task);
      // A save judges the masked call. This is the raw one, so nothing slips between the two.
      const isRulingChanged = gate.status === 'approved' && isRuledStricter(gate, ask, agent, task, policy);
      return { type: 'claim', gateId, ...originOf(caller), askDigests, keyDigests, isRulingChanged };
    });
  }

  async reportOutcome(caller: Caller, gateId: string, { result, ...texts }: OutcomeRequest): Promise<Gate> {
    const { summary } = await this.redaction.mask(caller, texts);
    return this.gates.run(caller, gateId, () => ({ type: 'complete', gateId, result, summary }));
  }

  async withdraw(caller: Caller, gateId: string, request: NoteRequest): Promise<Gate> {
    const { note } = await this.redaction.mask(caller, request);
    return this.gates.run(caller, gateId, () => ({ type: 'withdraw', gateId, ...originOf(caller), note }));
  }
}

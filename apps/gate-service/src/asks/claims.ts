import type {
  ClaimRequest,
  Gate,
  NoteRequest,
  OutcomeRequest,
  TerminalAnswerRequest,
} from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { type Caller, originOf } from '../callers';
import { Digester } from '../digests';
import { GateCommands } from '../gates';
import { Redaction } from '../masking';
import { isRuledStricter } from '../policy';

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
      // A save judges the masked call. This is the raw one, so nothing slips between the two.
      const isRulingChanged = gate.status === 'approved' && (await isRuledStricter(unit, gate, ask));
      return { type: 'claim', gateId, ...originOf(caller), askDigests, keyDigests, isRulingChanged };
    });
  }

  async reportOutcome(caller: Caller, gateId: string, { result, ...texts }: OutcomeRequest): Promise<Gate> {
    const { summary } = await this.redaction.mask(caller, texts);
    return this.gates.run(caller, gateId, () => ({ type: 'complete', gateId, result, summary }));
  }

  async reportTerminalAnswer(caller: Caller, gateId: string, request: TerminalAnswerRequest): Promise<Gate> {
    const { verdict, outcome } = request;
    const texts = { note: request.note, summary: outcome?.summary };
    const { note, summary } = await this.redaction.mask(caller, texts);
    const answer = { verdict, note, outcome: outcome && { result: outcome.result, summary } };
    return this.gates.run(caller, gateId, () => ({
      type: 'answerAtTerminal',
      gateId,
      ...originOf(caller),
      ...answer,
    }));
  }

  async withdraw(caller: Caller, gateId: string, request: NoteRequest): Promise<Gate> {
    const { note } = await this.redaction.mask(caller, request);
    return this.gates.run(caller, gateId, () => ({ type: 'withdraw', gateId, ...originOf(caller), note }));
  }
}

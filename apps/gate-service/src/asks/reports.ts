import type {
  CallOutcomeRequest,
  Gate,
  NoteRequest,
  OutcomeRequest,
  TerminalAnswerRequest,
} from '@holdpoint/contracts';
import { foundGate } from '@holdpoint/tracing';
import { Injectable } from '@nestjs/common';
import { type Caller, originOf } from '../callers';
import { GateCommands, gateIdOf, taskIdOf } from '../gates';
import { Redaction } from '../masking';

/** What a runner says of a gate: how its action went, or that it gives it up. */
@Injectable()
export class Reports {
  constructor(
    private readonly gates: GateCommands,
    private readonly redaction: Redaction,
  ) {}

  reportCallOutcome(caller: Caller, { taskKey, callId, ...outcome }: CallOutcomeRequest): Promise<Gate> {
    const gateId = gateIdOf(caller.idSalt, taskIdOf(caller.idSalt, caller.name, taskKey), callId);
    return foundGate(gateId, () => this.reportOutcome(caller, gateId, outcome));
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

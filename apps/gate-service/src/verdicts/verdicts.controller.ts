import { COMMANDS, type Payloads, type Reply } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { type Answered, type Call, Input, Route } from '../http';
import { Verdicts } from './verdicts';

@Controller()
export class VerdictsController {
  constructor(private readonly verdicts: Verdicts) {}

  @Route('decideGate', { checksRoleItself: true })
  decide(@Input() { caller, params, body }: Call<'decideGate'>): Answered<'decideGate'> {
    return this.verdicts.decide(caller, params.id, body);
  }

  @Route('reassignGates')
  reassignMany(@Input() { caller, body }: Call<'reassignGates'>): Answered<'reassignGates'> {
    return this.verdicts.reassignMany(caller, body);
  }

  @Route('reassignGate')
  reassign(@Input() { caller, params, body }: Call<'reassignGate'>): Answered<'reassignGate'> {
    return this.verdicts.reassign(caller, params.id, body);
  }

  @MessagePattern(COMMANDS.recordReview.subject)
  recordReview(@Payload() request: Payloads['recordReview']): Reply<'recordReview'> {
    return this.verdicts.recordReview(request);
  }
}

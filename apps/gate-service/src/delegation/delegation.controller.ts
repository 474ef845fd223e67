import { Controller } from '@nestjs/common';
import { type Answered, type Call, Input, Route } from '../http';
import { Delegations } from './delegations';

@Controller()
export class DelegationController {
  constructor(private readonly delegations: Delegations) {}

  @Route('listCoordinatedGates')
  waiting(@Input() call: Call<'listCoordinatedGates'>): Answered<'listCoordinatedGates'> {
    return this.delegations.waitingFor(call.caller, call.query, call.signal).then(call.ifStillAdmitted);
  }

  @Route('listDelegations')
  receipts(@Input() { caller, params, query }: Call<'listDelegations'>): Answered<'listDelegations'> {
    return this.delegations.receipts(caller, params.id, query);
  }
}

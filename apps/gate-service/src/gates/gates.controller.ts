import { Controller } from '@nestjs/common';
import { type Answered, type Call, Input, Route } from '../http';
import { GateQueries } from './gate-queries';
import { RidingMessages } from './riding-messages';

@Controller()
export class GatesController {
  constructor(
    private readonly queries: GateQueries,
    private readonly messages: RidingMessages,
  ) {}

  @Route('listGates')
  list(@Input() { caller, query }: Call<'listGates'>): Answered<'listGates'> {
    return this.queries.list(caller, query);
  }

  @Route('getGate')
  get(@Input() { caller, params, query, signal, ifStillAdmitted }: Call<'getGate'>): Answered<'getGate'> {
    const gate = this.queries.get(caller, params.id, query.wait, signal);
    return this.messages.on(gate, caller, query.messagesAfter).then(ifStillAdmitted);
  }

  @Route('listGateEvents')
  events(@Input() { caller, params, query }: Call<'listGateEvents'>): Answered<'listGateEvents'> {
    return this.queries.events(caller, params.id, query);
  }

  @Route('getGateTrace')
  trace(@Input() { caller, params }: Call<'getGateTrace'>): Answered<'getGateTrace'> {
    return this.queries.trace(caller, params.id);
  }
}

import { Controller } from '@nestjs/common';
import { type Answered, type Call, Input, Route } from '../http';
import { GateQueries } from './gate-queries';

@Controller()
export class GatesController {
  constructor(private readonly queries: GateQueries) {}

  @Route('listGates')
  list(@Input() { caller, query }: Call<'listGates'>): Answered<'listGates'> {
    return this.queries.list(caller, query);
  }

  @Route('getGate')
  get(@Input() { caller, params, query, signal, ifStillAdmitted }: Call<'getGate'>): Answered<'getGate'> {
    return this.queries.get(caller, params.id, query.wait, signal).then(ifStillAdmitted);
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

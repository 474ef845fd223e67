import { Controller } from '@nestjs/common';
import { Authority } from '../callers';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { eraseGate } from './erasure';
import { History } from './history';

@Controller()
export class HistoryController {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly history: History,
  ) {}

  @Route('eraseGate')
  async erase(@Input() { caller, params, body }: Call<'eraseGate'>): Answered<'eraseGate'> {
    const { reason } = await this.redaction.mask(caller, body);
    return this.authority.change(caller, eraseGate, params.id, reason);
  }

  @Route('listErasedGates')
  erased(@Input() { caller, query }: Call<'listErasedGates'>): Answered<'listErasedGates'> {
    return this.history.erasedGates(caller, query);
  }

  @Route('findDecider')
  async decider(@Input() { caller, query }: Call<'findDecider'>): Answered<'findDecider'> {
    return { name: await this.history.findDecider(caller, query.name) };
  }
}

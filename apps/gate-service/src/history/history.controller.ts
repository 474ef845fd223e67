import { Database } from '@holdpoint/database';
import { readPrunedBefore } from '@holdpoint/event-log';
import { Controller } from '@nestjs/common';
import { Authority } from '../callers';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { eraseGate } from './erasure';
import { findDecider, pageOfErased } from './queries';
import { eraseTask } from './task-erasure';

@Controller()
export class HistoryController {
  constructor(
    private readonly database: Database,
    private readonly authority: Authority,
    private readonly redaction: Redaction,
  ) {}

  @Route('eraseGate')
  async erase(@Input() { caller, params, body }: Call<'eraseGate'>): Answered<'eraseGate'> {
    const { reason } = await this.redaction.mask(caller, body);
    return this.authority.change(caller, eraseGate, params.id, reason);
  }

  @Route('eraseTask')
  async eraseTask(@Input() { caller, params, body }: Call<'eraseTask'>): Answered<'eraseTask'> {
    const { reason } = await this.redaction.mask(caller, body);
    return this.authority.change(caller, eraseTask, params.id, reason);
  }

  @Route('getRetention')
  async retention(@Input() { caller }: Call<'getRetention'>): Answered<'getRetention'> {
    return { prunedBefore: await readPrunedBefore(this.database, caller.workspace) };
  }

  @Route('findDecider')
  decider(@Input() { caller, query }: Call<'findDecider'>): Answered<'findDecider'> {
    return findDecider(this.database, caller, query.name);
  }

  @Route('listErasedGates')
  erased(@Input() { caller, query }: Call<'listErasedGates'>): Answered<'listErasedGates'> {
    return pageOfErased(this.database, caller, query);
  }
}

import { type LoggedEvent, ProblemError, readOwnJson } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readPrunedBefore } from '@holdpoint/event-log';
import { Controller } from '@nestjs/common';
import { Authority, visibleAgents } from '../callers';
import { personCalled } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { Conditions, pageOf } from '../store';
import { eraseGate } from './erasure';
import { eraseTask } from './task-erasure';

export const HISTORY_TABLES = {
  IndexVerdicts1798000000020: `
    CREATE INDEX events_erasures ON gate.events (workspace, position) WHERE type = 'holdpoint.content.erased.v1';`,
};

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
  async decider(@Input() { caller, query: { name } }: Call<'findDecider'>): Answered<'findDecider'> {
    const person = await personCalled(this.database, caller.workspace, name);
    if (person) return { name: person };
    const where = new Conditions()
      .and('workspace = ?', caller.workspace)
      .and('agent = ANY(?)', visibleAgents(caller))
      .and('? = ANY(decided_by)', name);
    const gates = await this.database.query(
      `SELECT FROM gate.gates WHERE ${where.toString()} LIMIT 1`,
      where.values,
    );
    if (gates.length > 0) return { name };
    throw new ProblemError(
      'not_found',
      'There is no such person, and nobody else has decided a gate under that name. Check its spelling.',
    );
  }

  @Route('listErasedGates')
  async erased(@Input() { caller, query }: Call<'listErasedGates'>): Answered<'listErasedGates'> {
    // The event's own fields come before any text of a user's, in which a quote would be escaped.
    const requestedAt = `coalesce(substring(body FROM '"requestedAt":"([^"]+)"'), substring(body FROM '"time":"([^"]+)"'))::timestamptz`;
    const where = new Conditions()
      .and(`type = 'holdpoint.content.erased.v1' AND workspace = ?`, caller.workspace)
      .and('agent = ANY(?)', visibleAgents(caller))
      .and('agent = ?', query.agent)
      .and('position < ?', query.cursor)
      .andTime(`${requestedAt} >=`, query.since)
      .andTime(`${requestedAt} <=`, query.until);
    const rows = await this.database.query<{ position: string; body: string }>(
      `SELECT position, body FROM gate.events WHERE ${where.toString()} ORDER BY position DESC LIMIT ${query.limit + 1}`,
      where.values,
    );
    return pageOf(rows, query.limit, ({ body }) => {
      const { time, data } = readOwnJson<LoggedEvent<'holdpoint.content.erased.v1'>>(body);
      const { positions: _positions, ...erasure } = data;
      return { requestedAt: time, ...erasure, erasedAt: time };
    });
  }
}

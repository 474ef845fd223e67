import { Controller } from '@nestjs/common';
import { Authority, originOf } from '../callers';
import { notFound } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { endGrants, GrantQueries } from './grants';

@Controller()
export class GrantsController {
  constructor(
    private readonly authority: Authority,
    private readonly queries: GrantQueries,
  ) {}

  @Route('listLastingGrants')
  list(@Input() { caller, query }: Call<'listLastingGrants'>): Answered<'listLastingGrants'> {
    return this.queries.list(caller, query);
  }

  /** Any approver for the agent may, since it only takes something away. */
  @Route('revokeLastingGrant')
  async revoke(
    @Input() { caller, params: { id } }: Call<'revokeLastingGrant'>,
  ): Answered<'revokeLastingGrant'> {
    const ended = await this.authority.commit(caller, (unit, { agents }) =>
      endGrants(unit, originOf(caller), 'revoked', { id, agents: agents === 'all' ? undefined : agents }),
    );
    if (ended === 0) throw notFound('grant');
  }
}

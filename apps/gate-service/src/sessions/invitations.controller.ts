import { ProblemError } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { Controller, Inject, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Authority, endInvitations, Passes } from '../callers';
import { directoryIn, entryNamed } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { SETTINGS, type Settings } from '../settings';
import type { UnitOfWork } from '../store';
import { issueToken, revokeToken } from '../tokens';
import { originOfRequest } from './cookie';

const ACCESS_SECONDS = 90 * 86_400;

/** An invitation stands for a token whose secret is thrown away. So it is logged, listed and revoked as one. */
@Controller()
export class InvitationsController {
  constructor(
    private readonly authority: Authority,
    private readonly passes: Passes,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Route('invitePerson')
  async invite(
    @Input() { caller, params: { name } }: Call<'invitePerson'>,
    @Req() request: FastifyRequest,
  ): Answered<'invitePerson'> {
    const { secret, expiresAt } = await this.authority.change(caller, async (unit, origin) => {
      if ((await entryNamed(directoryIn(unit), 'person', name)).identity)
        throw new ProblemError('conflict', `${name} uses company sign-in, and needs no invitation.`);
      await revokeUnused(unit, origin, name);
      const { id } = await issueToken(unit, origin, {
        holder: { type: 'person', name },
        label: 'Invitation',
        expiresInSeconds: ACCESS_SECONDS,
        isInvitation: true,
      });
      const proof = { workspace: unit.workspace, method: 'token', id };
      return this.passes.issue('invitation', { proof }, { sql: unit.sql });
    });
    const base = this.settings.HOLDPOINT_PUBLIC_URL ?? originOfRequest(request);
    return { url: `${base}/invitation#${secret}`, expiresAt: expiresAt.toISOString() };
  }
}

/** A link that went to the wrong place is mended by making another. */
async function revokeUnused(unit: UnitOfWork, origin: Origin, name: string): Promise<void> {
  const theirs = (await directoryIn(unit).all('token')).filter(
    ({ holder, isInvitation }) => isInvitation && holder.name === name,
  );
  const unused = await endInvitations(
    unit.sql,
    unit.workspace,
    theirs.map(({ id }) => id),
  );
  for (const { id } of unused) await revokeToken(unit, origin, id);
}

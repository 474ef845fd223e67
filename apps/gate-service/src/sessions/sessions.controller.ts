import { ProblemError, type SignIn } from '@holdpoint/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authenticator } from '../access/authenticator';
import { meOf } from '../access/caller';
import { issuePass } from '../access/passes';
import { hasExpired, holderOfToken } from '../access/principals';
import { type Answered, type Call, Input, Route } from '../http/route';
import { Changes } from '../live/changes';
import { Store } from '../store/store';
import { assertFromOurPage, sessionCookie, sessionOf } from './cookie';

@Controller()
export class SessionsController {
  constructor(
    private readonly store: Store,
    private readonly authenticator: Authenticator,
    private readonly changes: Changes,
  ) {}

  @Route('makeSignInLink')
  async makeLink(@Input() { caller }: Call<'makeSignInLink'>): Answered<'makeSignInLink'> {
    const { secret, expiresAt } = await issuePass(this.store.database, 'sign-in', caller);
    return { path: `/sign-in#${secret}`, code: secret, expiresAt: expiresAt.toISOString() };
  }

  @Route('signIn')
  async signIn(
    @Input() { body }: Call<'signIn'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'signIn'> {
    assertFromOurPage(reply.request);
    const principal = await this.whoIs(body);
    if (principal.type !== 'person')
      throw new ProblemError('forbidden', "That is an agent's token. Sign in with a person's.");
    const { secret, expiresAt } = await issuePass(this.store.database, 'session', principal);
    void reply.header('set-cookie', sessionCookie(reply.request, secret, expiresAt));
    return meOf(principal);
  }

  @Route('signOut')
  async signOut(@Res({ passthrough: true }) reply: FastifyReply): Answered<'signOut'> {
    const session = sessionOf(reply.request);
    if (!session) return;
    const ended = await this.authenticator.spend('session', session);
    if (ended) this.changes.announceAccessChange(ended.workspace);
    void reply.header('set-cookie', sessionCookie(reply.request, '', new Date(0)));
  }

  private async whoIs({ code, token }: SignIn) {
    if (code === undefined) {
      const typed = token!.replace(/\s/g, '') || '-';
      return this.authenticator.admit({ authorization: `Bearer ${typed}`, via: 'web' });
    }
    const principal = await holderOfToken(
      this.store.database,
      await this.authenticator.spend('sign-in', code),
    );
    if (principal && !hasExpired(principal)) return { ...principal, proof: { tokenId: principal.tokenId } };
    throw new ProblemError(
      'unauthenticated',
      'This sign-in link has been used or is too old. `holdpoint open` prints a new one.',
    );
  }
}

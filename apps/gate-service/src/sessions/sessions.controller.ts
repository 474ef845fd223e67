import { ProblemError, type SignIn } from '@holdpoint/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authenticator, hashToken, meOf, Passes, type Proof } from '../callers';
import { Changes } from '../changes';
import { type Answered, type Call, Input, Route } from '../http';
import { assertFromOurPage, sessionCookie, sessionOf } from './cookie';

@Controller()
export class SessionsController {
  constructor(
    private readonly passes: Passes,
    private readonly authenticator: Authenticator,
    private readonly changes: Changes,
  ) {}

  @Route('makeSignInLink')
  async makeLink(@Input() { caller }: Call<'makeSignInLink'>): Answered<'makeSignInLink'> {
    const { secret, expiresAt } = await this.passes.issue('sign-in', caller);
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
    const { secret, expiresAt } = await this.passes.issue('session', principal);
    void reply.header('set-cookie', sessionCookie(reply.request, secret, expiresAt));
    return meOf(principal);
  }

  @Route('signOut')
  async signOut(@Res({ passthrough: true }) reply: FastifyReply): Answered<'signOut'> {
    const session = sessionOf(reply.request);
    if (!session) return;
    const ended = await this.spend('session', session);
    if (ended) this.changes.announceAccessChange(ended.workspace);
    void reply.header('set-cookie', sessionCookie(reply.request, '', new Date(0)));
  }

  private spend(kind: 'sign-in' | 'session', secret: string): Promise<Proof | undefined> {
    return this.authenticator.strangers.pass(() => this.passes.spend(kind, hashToken(secret)));
  }

  private async whoIs({ code, token }: SignIn) {
    if (code === undefined) {
      const typed = token!.replace(/\s/g, '') || '-';
      return this.authenticator.admit({ authorization: `Bearer ${typed}`, via: 'web' });
    }
    const caller = await this.authenticator.callerOf(await this.spend('sign-in', code), 'web');
    if (caller) return caller;
    throw new ProblemError(
      'unauthenticated',
      'This sign-in link has been used or is too old. `holdpoint open` prints a new one.',
    );
  }
}

import { ProblemError, type SignIn } from '@holdpoint/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authenticator, type Caller, hashToken, meOf, newToken, Passes, type Proof } from '../callers';
import { Changes } from '../changes';
import { type Answered, type Call, Input, Route } from '../http';
import { assertFromOurPage, cookieOf, setCookie } from './cookie';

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
    const person = await this.personBehind(body, 'web');
    setCookie(reply, 'session', await this.beginSession(person));
    return meOf(person);
  }

  @Route('logIn')
  async logIn(@Input() { body }: Call<'logIn'>): Answered<'logIn'> {
    const person = await this.personBehind(body, 'cli');
    const { secret, expiresAt } = await this.beginSession(person, newToken());
    return { me: meOf(person), token: secret, expiresAt: expiresAt.toISOString() };
  }

  @Route('signOut')
  async signOut(@Res({ passthrough: true }) reply: FastifyReply): Answered<'signOut'> {
    const cookie = cookieOf(reply.request, 'session');
    const session = cookie ?? /^Bearer (\S+)$/i.exec(reply.request.headers.authorization ?? '')?.[1];
    const ended = session && (await this.spend('session', session));
    if (ended) this.changes.announceAccessChange(ended.workspace);
    if (cookie) setCookie(reply, 'session');
  }

  /** Someone who was invited has nothing to sign in again with, so their session lasts as long as the invitation's token. */
  private beginSession(person: Caller, secret?: string) {
    const until = person.signedIn.method === 'invitation' ? person.expiresAt : null;
    return this.passes.issue('session', person, { secret, until });
  }

  private spend(kind: 'sign-in' | 'invitation' | 'session', secret: string): Promise<Proof | undefined> {
    return this.authenticator.strangers.pass(() => this.passes.spend(kind, hashToken(secret)));
  }

  private async personBehind(shown: SignIn, via: string): Promise<Caller> {
    const caller = await this.whoIs(shown, via);
    if (caller.type === 'person') return caller;
    throw new ProblemError('forbidden', "That is an agent's token. Sign in with a person's.");
  }

  private async whoIs({ code, token }: SignIn, via: string): Promise<Caller> {
    if (code === undefined) {
      const typed = token!.replace(/\s/g, '') || '-';
      return this.authenticator.admit({ authorization: `Bearer ${typed}`, via });
    }
    const proof = (await this.spend('sign-in', code)) ?? (await this.spend('invitation', code));
    const caller = await this.authenticator.callerOf(proof, via);
    if (caller) return caller;
    throw new ProblemError(
      'unauthenticated',
      via === 'cli'
        ? 'That code has been used, is too old or was not copied whole. Get a new one, and try again.'
        : 'This sign-in link has been used or is too old. `holdpoint open` prints a new one, or an admin can invite you again.',
    );
  }
}

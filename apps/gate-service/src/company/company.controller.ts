import { type NextStop, ProblemError } from '@holdpoint/contracts';
import { Controller, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authority, Passes } from '../callers';
import { type Answered, type Call, Input, Route } from '../http';
import { assertFromOurPage, cookieOf, setCookie } from '../sessions';
import { SETTINGS, type Settings } from '../settings';
import { Company } from './company';
import { detachPerson } from './detach';
import type { Departure } from './provider';

const ATTEMPT_MS = 15 * 60_000;

/** The web app makes both requests, so each is held to our own origin and a refusal is shown on its page. */
@Controller()
export class CompanyController {
  constructor(
    private readonly company: Company,
    private readonly passes: Passes,
    private readonly authority: Authority,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Route('getSignInOptions')
  options(): Answered<'getSignInOptions'> {
    const issuer = this.settings.HOLDPOINT_OIDC_ISSUER;
    return Promise.resolve({ company: issuer ? { host: new URL(issuer).host } : null });
  }

  @Route('startCompanySignIn')
  async start(@Res({ passthrough: true }) reply: FastifyReply): Answered<'startCompanySignIn'> {
    assertFromOurPage(reply.request);
    const { door } = this.company;
    const [{ origin }, ours] = [reply.request.headers, this.settings.HOLDPOINT_PUBLIC_URL];
    // The provider would send them back to an address that this cookie does not reach.
    if (origin && origin !== ours)
      throw new ProblemError('invalid_request', `Company sign-in works at ${ours}. Open Holdpoint there.`);
    return leave(reply, await door.begin());
  }

  @Route('finishCompanySignIn')
  async finish(
    @Input() { body }: Call<'finishCompanySignIn'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'finishCompanySignIn'> {
    assertFromOurPage(reply.request);
    const attempt = cookieOf(reply.request, 'attempt');
    // An attempt serves once, whatever comes of it.
    setCookie(reply, 'attempt');
    const next = await this.company.door.finish(attempt, body.query);
    if ('url' in next) return leave(reply, next);
    setCookie(reply, 'session', await this.passes.issue('session', next));
    return { url: null };
  }

  @Route('detachPerson')
  detach(@Input() { caller, params }: Call<'detachPerson'>): Answered<'detachPerson'> {
    return this.authority.change(caller, detachPerson, params.name);
  }
}

function leave(reply: FastifyReply, { url, attempt }: Departure): NextStop {
  setCookie(reply, 'attempt', { secret: attempt, expiresAt: new Date(Date.now() + ATTEMPT_MS) });
  return { url };
}

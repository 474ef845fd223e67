import { ProblemError, SURFACE_HEADER } from '@holdpoint/contracts';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';

/**
 * Forwarded headers need no trust. They only name a cookie, make it Secure and say what our own origin is, and a
 * page of another site cannot make a browser send them. Of a chain of proxies, the first is the browser's.
 */
const forwarded = ({ headers }: FastifyRequest, what: 'host' | 'proto') =>
  headers[`x-forwarded-${what}`]?.toString().split(',')[0]?.trim();

/** The address that the sender used, for a link that goes back to that sender alone. */
export const originOfRequest = (request: FastifyRequest) =>
  `${forwarded(request, 'proto') ?? 'http'}://${forwarded(request, 'host') ?? request.host}`;

/** A session, or a company sign-in that is under way. */
type CookieKind = 'session' | 'attempt';

// Browsers share cookies between the ports of one host, and several Holdpoints may run on it.
function nameOf(request: FastifyRequest, kind: CookieKind): string {
  const port = /:(\d{1,5})$/.exec(forwarded(request, 'host') ?? request.host)?.[1];
  return port ? `holdpoint-${kind}-${port}` : `holdpoint-${kind}`;
}

/**
 * Another site's form cannot set our header, and its script may not, since we allow no cross-origin request. The
 * browser's own word on where the request comes from is checked too: to SameSite, another port is the same site.
 */
export function assertFromOurPage(request: FastifyRequest): void {
  const { headers, host } = request;
  const { origin, 'sec-fetch-site': site } = headers;
  const hosts = [host, forwarded(request, 'host')];
  const isSameOrigin = site
    ? site === 'same-origin'
    : !origin || (URL.canParse(origin) && hosts.includes(new URL(origin).host));
  if (isSameOrigin && headers[SURFACE_HEADER] === 'web') return;
  throw new ProblemError(
    'forbidden',
    `A session works only from Holdpoint's own pages, with the header "${SURFACE_HEADER}: web". Elsewhere, send a token.`,
  );
}

export function cookieOf(request: FastifyRequest, kind: CookieKind): string | undefined {
  const value = parse(request.headers.cookie ?? '')[nameOf(request, kind)];
  if (value) assertFromOurPage(request);
  return value || undefined;
}

/** With no pass, it removes the cookie. */
export function setCookie(
  reply: FastifyReply,
  kind: CookieKind,
  { secret, expiresAt } = { secret: '', expiresAt: new Date(0) },
): void {
  const { request } = reply;
  const secure = forwarded(request, 'proto') === 'https' || /^https:/.test(request.headers.origin ?? '');
  const options = { path: '/', httpOnly: true, sameSite: 'strict', secure, expires: expiresAt } as const;
  void reply.header('set-cookie', serialize(nameOf(request, kind), secret, options));
}

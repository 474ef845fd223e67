import { ProblemError, SURFACE_HEADER } from '@holdpoint/contracts';
import { parse, serialize } from 'cookie';
import type { FastifyRequest } from 'fastify';

/**
 * Forwarded headers need no trust. They only name a cookie, make it Secure and say what our own origin is, and a
 * page of another site cannot make a browser send them. Of a chain of proxies, the first is the browser's.
 */
const forwarded = ({ headers }: FastifyRequest, what: 'host' | 'proto') =>
  headers[`x-forwarded-${what}`]?.toString().split(',')[0]?.trim();

// Browsers share cookies between the ports of one host, and several Holdpoints may run on it.
function nameOf(request: FastifyRequest): string {
  const port = /:(\d{1,5})$/.exec(forwarded(request, 'host') ?? request.host)?.[1];
  return port ? `holdpoint-session-${port}` : 'holdpoint-session';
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

export function sessionOf(request: FastifyRequest): string | undefined {
  const session = parse(request.headers.cookie ?? '')[nameOf(request)];
  if (session) assertFromOurPage(request);
  return session || undefined;
}

export function sessionCookie(request: FastifyRequest, secret: string, expires: Date): string {
  const secure = forwarded(request, 'proto') === 'https' || /^https:/.test(request.headers.origin ?? '');
  return serialize(nameOf(request), secret, {
    path: '/',
    httpOnly: true,
    sameSite: 'strict',
    secure,
    expires,
  });
}

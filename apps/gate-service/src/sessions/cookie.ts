import { ProblemError, SURFACE_HEADER } from '@holdpoint/contracts';
import { parse, serialize } from 'cookie';
import type { FastifyRequest } from 'fastify';

// Browsers share cookies between the ports of one host, and several Holdpoints may run on it.
const nameOf = ({ port }: FastifyRequest) => (port ? `holdpoint-session-${port}` : 'holdpoint-session');

/**
 * Another site's form cannot set our header, and its script may not, since we allow no cross-origin request. The
 * browser's own word on where the request comes from is checked too: to SameSite, another port is the same site.
 */
export function assertFromOurPage({ headers, host }: FastifyRequest): void {
  const { origin, 'sec-fetch-site': site } = headers;
  const hosts = [host, headers['x-forwarded-host']];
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
  const secure = request.headers.origin?.startsWith('https:') ?? false;
  return serialize(nameOf(request), secret, {
    path: '/',
    httpOnly: true,
    sameSite: 'strict',
    secure,
    expires,
  });
}

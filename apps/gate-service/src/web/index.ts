import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import helmet from '@fastify/helmet';
import serveFiles from '@fastify/static';
import { CALLBACK_PATH } from '@holdpoint/contracts';
import type { FastifyInstance, FastifyReply } from 'fastify';

/** dist/web, seen from this file's place in the build. */
const BUILT = join(__dirname, '../../../../web');

/** The app's own routes. */
const SECTIONS = [
  '/',
  '/sign-in',
  '/invitation',
  '/login',
  '/tasks',
  '/history',
  '/audit',
  '/cli',
  '/settings',
];
const PAGES = [...SECTIONS, CALLBACK_PATH, '/tasks/:task', '/tasks/:task/gates/:gate', '/settings/*'];

const [SELF, NONE] = [["'self'"], ["'none'"]];
const CONTENT_SECURITY_POLICY = {
  defaultSrc: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  imgSrc: SELF,
  connectSrc: SELF,
  manifestSrc: SELF,
  workerSrc: SELF,
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
  // No string can become markup or script, even through a bug of ours.
  requireTrustedTypesFor: ["'script'"],
  // The page takes this name as it loads, for a policy that gives only the service worker's address.
  trustedTypes: ['worker'],
};

/** Serves the web app. Its headers are scoped to its own routes, so the API pays nothing for them. */
export function serveWebApp(fastify: FastifyInstance, folder = BUILT): void {
  void fastify.register(async (web) => {
    await web.register(helmet, {
      contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
      xFrameOptions: { action: 'deny' },
      // With `no-referrer`, a browser may send `Origin: null` on our own posts.
      referrerPolicy: { policy: 'same-origin' },
      // The neighbouring hosts are not ours to speak for.
      strictTransportSecurity: { includeSubDomains: false },
    });
    await web.register(serveFiles, {
      root: join(folder, 'assets'),
      prefix: '/assets/',
      index: false,
      preCompressed: true,
      maxAge: '365d',
      immutable: true,
      decorateReply: false,
      suppressWarning: true,
    });
    // What an installed app needs, under names that never change.
    await web.register(serveFiles, {
      root: join(folder, 'app'),
      prefix: '/app/',
      index: false,
      decorateReply: false,
      suppressWarning: true,
      setHeaders: (reply) => void reply.header('service-worker-allowed', '/'),
    });
    for (const page of PAGES) web.get(page, (_request, reply) => sendPage(reply, folder));
    // The app tells a person that there is no such page. A program, and all of `/v1`, keeps the API's 404.
    web.get('/*', ({ url, headers }, reply) =>
      headers.accept?.includes('text/html') && !/^\/v1(?:[/?]|$)/.test(url)
        ? sendPage(reply.code(404), folder)
        : reply.callNotFound(),
    );
  });
}

async function sendPage(reply: FastifyReply, folder: string): Promise<FastifyReply> {
  const page = await readFile(join(folder, 'index.html')).catch(() => null);
  if (page) return reply.header('cache-control', 'no-cache').type('text/html; charset=utf-8').send(page);
  return reply.code(503).type('text/plain').send('The web app is not built. Run `npm run build`.\n');
}

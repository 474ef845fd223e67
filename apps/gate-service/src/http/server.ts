import { writeJson } from '@holdpoint/contracts';
import { Logger, type ServiceDefinition } from '@holdpoint/service';
import { leaveWhenHandled } from './admission';
import { CAPACITY } from './capacity';
import { openApiDocument } from './openapi';
import { ProblemFilter, problemOf, sendProblem } from './problems';

// Room for every wait and request, and for as many again that are idle or being refused.
const MAX_CONNECTIONS = 2 * (CAPACITY.waits + CAPACITY.requests);
// Only the time to send a request. A long poll's answer may take longer.
const SEND_WITHIN_MS = 30_000;

export const http = {
  fastify: {
    requestTimeout: SEND_WITHIN_MS,
    http: { headersTimeout: SEND_WITHIN_MS, connectionsCheckingInterval: 2000 },
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (error, _request, reply) => sendProblem(reply, problemOf(error)),
  },

  configure(app) {
    const fastify = app.getHttpAdapter().getInstance();
    fastify.server.maxConnections = MAX_CONNECTIONS;
    // Fastify leaves every body unread, whatever its content type: `Admission` reads it once the caller is known.
    for (const method of fastify.supportedMethods)
      fastify.addHttpMethod(method, { hasBody: false, overrideExisting: true });
    fastify.addHook('onRoute', leaveWhenHandled);
    fastify.setReplySerializer(writeJson);
    fastify.addHook('onRequest', (_request, reply, done) => {
      void reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
      done();
    });

    let document: object | undefined;
    fastify.get('/v1/openapi.json', () => (document ??= openApiDocument()));
    app.useGlobalFilters(new ProblemFilter(app.get(Logger)));
  },
} satisfies ServiceDefinition['http'];

import { LIMITS, ROUTES, writeJson } from '@holdpoint/contracts';
import { Logger, type ServiceDefinition } from '@holdpoint/service';
import { serveWebApp } from '../web';
import { openApiDocument } from './openapi';
import { ProblemFilter, problemOf, sendProblem } from './problems';

export const http: ServiceDefinition['http'] = {
  fastify: {
    bodyLimit: LIMITS.bodyBytes,
    // Only the time to send a request. A long poll's answer may take longer.
    requestTimeout: 30_000,
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (error, _request, reply) => sendProblem(reply, problemOf(error)),
  },

  configure(app) {
    const fastify = app.getHttpAdapter().getInstance();
    // Bytes, whatever the content type says: our own reader parses them, once the caller is known.
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    fastify.addHook('onRoute', (route) => {
      if (`${String(route.method)} ${route.url}` === ROUTES.uploadImage.at)
        route.bodyLimit = LIMITS.imageBytes;
    });
    fastify.setReplySerializer(writeJson);
    fastify.addHook('onRequest', (_request, reply, done) => {
      void reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
      done();
    });

    let document: object | undefined;
    fastify.get('/v1/openapi.json', () => (document ??= openApiDocument()));
    app.useGlobalFilters(new ProblemFilter(app.get(Logger)));
    serveWebApp(fastify);
  },
};

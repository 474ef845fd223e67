import {
  LIMITS,
  NoQuery,
  readBody,
  type Route,
  ROUTES,
  SURFACE_HEADER,
  validate,
} from '@holdpoint/contracts';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyReply, FastifyRequest, onRouteHookHandler } from 'fastify';
import { z } from 'zod';
import { Authenticator, type Credential } from '../callers';
import { escaped } from '../store';
import { type Incoming, receive } from './body';
import { Capacity, type Share, SMALL_BODY_BYTES } from './capacity';
import { bodyTooLarge } from './problems';

export const ROUTE = Symbol('Route');

export interface RouteOptions {
  checksRoleItself?: boolean;
}

export type AdmittedRequest = FastifyRequest<{
  Params: Record<string, string>;
  Querystring: { wait?: unknown };
}> & {
  call?: unknown;
  share?: Share;
};

const NoBody = z.strictObject({});
const NO_BYTES = Buffer.alloc(0);

export function credentialOf(request: FastifyRequest): Credential {
  const { authorization, [SURFACE_HEADER]: surface } = request.headers;
  const via = surface === 'cli' || surface === 'web' ? surface : 'api';
  return { authorization, via, request };
}

/**
 * Gives a request's share back when Nest's handler ends. An interceptor could do it, but its Observables cost each
 * waiting runner kilobytes.
 */
export const leaveWhenHandled: onRouteHookHandler = (route) => {
  const { handler } = route;
  route.handler = function (request, reply) {
    const result: unknown = handler.call(this, request, reply);
    if (!(result instanceof Promise)) return result;
    return result.finally(() => (request as AdmittedRequest).share?.leave());
  };
};

/** Finds room, authenticates, checks the role, and only then reads and validates: a stranger's body is never kept. */
@Injectable()
export class Admission implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
    private readonly capacity: Capacity,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = this.reflector.get<Route & RouteOptions>(ROUTE, context.getHandler());
    const http = context.switchToHttp();
    const request = http.getRequest<AdmittedRequest>();
    const incoming = incomingOf(request, route);
    const isOpen = route.roles.length === 0;
    // Anyone may send this one slowly, so it must hold no room meanwhile.
    const early = isOpen && incoming ? await receive(incoming) : undefined;

    const share = (request.share = this.capacity.enter(isWait(request, route) ? 'wait' : 'request'));
    const needsRole = route.checksRoleItself ? [] : route.roles;
    const caller = isOpen ? undefined : await this.authenticator.admit(credentialOf(request), needsRole);
    const readmit = () => caller && this.authenticator.readmit(credentialOf(request), caller);
    share.assignTo(caller?.id ?? 'anyone');
    if (incoming && !route.takes) await share.expectJson(incoming.declaredBytes);
    const bytes = early ?? (incoming ? await receive(incoming, share) : NO_BYTES);
    if (!route.takes) await share.holdJson(bytes);
    const parts = {
      // The body may have been long in coming. A command is judged once more, when it commits.
      caller: incoming ? await readmit() : caller,
      // No id or name needs an escape, so one that gets any is simply not found.
      params: Object.fromEntries(
        Object.entries(request.params).map(([name, value]) => [name, escaped(value)]),
      ),
      query: validate(route.query ?? NoQuery, { ...request.query }, 'The query'),
      bytes,
      share,
      body: validate(
        route.body ?? NoBody,
        bytes.length > 0 && !route.takes ? readBody(bytes) : {},
        'The body',
      ),
      ifStillAdmitted: async <T>(result: T) => (await readmit(), result),
    };
    request.call = Object.assign(new Connected(http.getResponse<FastifyReply>()), parts);
    return true;
  }
}

const isWait = ({ method, query }: AdmittedRequest, { at }: Route) =>
  at === ROUTES.followEvents.at || (method === 'GET' && Number(query.wait) > 0);

/** Refuses a body that says that it is too large. */
function incomingOf(request: AdmittedRequest, { at, roles }: Route): Incoming | undefined {
  const { method, headers, raw: stream } = request;
  const declaredBytes = Number(headers['content-length'] ?? 0);
  const hasBody = declaredBytes > 0 || headers['transfer-encoding'] !== undefined;
  if (!hasBody || method === 'GET' || method === 'HEAD') return undefined;
  const ofCallers = at === ROUTES.uploadImage.at ? LIMITS.imageBytes : LIMITS.bodyBytes;
  const limitBytes = roles.length > 0 ? ofCallers : SMALL_BODY_BYTES;
  if (declaredBytes > limitBytes) throw bodyTooLarge(limitBytes);
  return { stream, declaredBytes, limitBytes };
}

/** A class, because an object literal with a getter is slow to make. */
class Connected {
  constructor(private readonly reply: FastifyReply) {}

  get signal(): AbortSignal {
    const { raw } = this.reply;
    const controller = new AbortController();
    // With a reason of its own, aborting builds no stack trace.
    if (raw.destroyed) controller.abort('closed');
    else raw.once('close', () => controller.abort('closed'));
    return controller.signal;
  }
}

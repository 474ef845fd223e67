import { NoQuery, readBody, type Route, SURFACE_HEADER, validate } from '@holdpoint/contracts';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Authenticator, type Credential } from '../access/authenticator';
import { lackOfRole } from '../access/caller';
import { sessionOf } from '../sessions/cookie';
import { escaped } from '../store/ids';

export const ROUTE = Symbol('Route');

export interface RouteOptions {
  checksRoleItself?: boolean;
}

export type AdmittedRequest = FastifyRequest<{ Params: Record<string, string>; Body: Buffer | undefined }> & {
  call?: unknown;
};

const NoBody = z.strictObject({});
const NO_BYTES = Buffer.alloc(0);

export function credentialOf(request: FastifyRequest): Credential {
  const { authorization, [SURFACE_HEADER]: surface } = request.headers;
  const via = surface === 'cli' || surface === 'web' ? surface : 'api';
  return { authorization, session: authorization === undefined ? sessionOf(request) : undefined, via };
}

/** Authenticates, checks the role and validates, in that order: a stranger's body is never parsed. */
@Injectable()
export class Admission implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = this.reflector.get<Route & RouteOptions>(ROUTE, context.getHandler());
    const http = context.switchToHttp();
    const request = http.getRequest<AdmittedRequest>();
    const caller = route.roles.length > 0 ? await this.authenticator.admit(credentialOf(request)) : undefined;
    const barred = caller && !route.checksRoleItself && lackOfRole(caller, route.roles);
    if (barred) throw barred;
    const bytes = request.body ?? NO_BYTES;
    request.call = {
      caller,
      // No id or name needs an escape, so one that gets any is simply not found.
      params: Object.fromEntries(
        Object.entries(request.params).map(([name, value]) => [name, escaped(value)]),
      ),
      query: validate(route.query ?? NoQuery, { ...(request.query as object) }, 'The query'),
      bytes,
      body: validate(
        route.body ?? NoBody,
        bytes.length > 0 && !route.takes ? readBody(bytes) : {},
        'The body',
      ),
      ifStillAdmitted: <T>(result: T) =>
        this.authenticator.identify(credentialOf(request)).then(() => result),
      get signal() {
        return untilClosed(http.getResponse<FastifyReply>());
      },
    };
    return true;
  }
}

function untilClosed({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  // With a reason of its own, aborting builds no stack trace.
  if (raw.destroyed) controller.abort('closed');
  else raw.once('close', () => controller.abort('closed'));
  return controller.signal;
}

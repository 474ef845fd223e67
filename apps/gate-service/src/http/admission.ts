import { NoQuery, readBody, type Route, SURFACE_HEADER, validate } from '@holdpoint/contracts';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Authenticator } from '../access/authenticator';
import { lackOfRole } from '../access/caller';
import { escaped } from '../store/ids';

export const ROUTE = Symbol('Route');

export interface RouteOptions {
  checksRoleItself?: boolean;
}

export type AdmittedRequest = FastifyRequest<{ Params: Record<string, string>; Body: Buffer | undefined }> & {
  call?: unknown;
};

const NoBody = z.strictObject({});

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
    const surface = request.headers[SURFACE_HEADER];
    const via = surface === 'cli' || surface === 'web' ? surface : 'api';

    const caller = await this.authenticator.admit(request.headers.authorization, via);
    const barred = route.checksRoleItself ? undefined : lackOfRole(caller, route.roles);
    if (barred) throw barred;
    request.call = {
      caller,
      // No id or name needs an escape, so one that gets any is simply not found.
      params: Object.fromEntries(
        Object.entries(request.params).map(([name, value]) => [name, escaped(value)]),
      ),
      query: validate(route.query ?? NoQuery, { ...(request.query as object) }, 'The query'),
      body: validate(route.body ?? NoBody, request.body?.length ? readBody(request.body) : {}, 'The body'),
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

import { type Route as RouteEntry, type RouteName, ROUTES, type Routes } from '@holdpoint/contracts';
import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import type { z } from 'zod';
import type { Caller } from '../callers';
import { Admission, type AdmittedRequest, ROUTE, type RouteOptions } from './admission';
import type { Share } from './capacity';

type Parsed<R, Part extends string> = R extends Record<Part, z.ZodType<infer T>> ? T : undefined;
type Params<At> = At extends `${string}{${infer Name}}${infer Rest}`
  ? Record<Name, string> & Params<Rest>
  : unknown;

/** A request that has been authenticated, checked for its role and validated. */
export interface Call<Name extends RouteName> {
  caller: Routes[Name]['roles'] extends readonly [] ? undefined : Caller;
  params: Params<Routes[Name]['at']>;
  query: Parsed<Routes[Name], 'query'>;
  body: Parsed<Routes[Name], 'body'>;
  /** The body as it came. */
  bytes: Buffer;
  share: Share;
  /** Aborts when the client goes away. */
  readonly signal: AbortSignal;
  /** Hands on the result of a wait, unless the caller's access has ended meanwhile. */
  ifStillAdmitted: <T>(result: T) => Promise<T>;
}

/** The handler's result, which the compiler holds to the schema that the OpenAPI document shows. */
export type Answered<Name extends RouteName> = Promise<
  Routes[Name]['answer'] extends z.ZodType<infer T> ? T : void
>;

/** Binds a handler to its row of the route table. */
export function Route(name: RouteName, options: RouteOptions = {}): MethodDecorator {
  const route: RouteEntry = ROUTES[name];
  const [method, path] = route.at.split(' ') as [keyof typeof RequestMethod, string];
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path: path.replace(/\{(\w+)\}/g, ':$1') }),
    HttpCode(route.status ?? 200),
    SetMetadata(ROUTE, { ...route, ...options }),
    UseGuards(Admission),
  );
}

/** The handler's `Call`. */
export const Input = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<AdmittedRequest>().call,
);

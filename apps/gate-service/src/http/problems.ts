import { LIMITS, type Problem, ProblemError, writeJson } from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import { annotate, gateIdIn } from '@holdpoint/tracing';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

export const bodyTooLarge = (limitBytes: number = LIMITS.bodyBytes) =>
  new ProblemError('too_large', `The body is over the limit of ${limitBytes} bytes. Send less.`);

/** What the caller is told. Messages of the framework are not passed on, because they quote the request. */
export function problemOf(error: unknown, logger?: Logger, gateId?: string): Problem {
  if (error instanceof ProblemError) return error.problem;
  const status =
    error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404)
    return new ProblemError('not_found', 'There is no such route. GET /v1/openapi.json lists them.').problem;
  if (status !== undefined && status < 500) {
    return new ProblemError(
      'invalid_request',
      'The HTTP request is malformed. Check its URL, Content-Type and Content-Length.',
    ).problem;
  }
  logger?.error({ err: error, gateId }, 'A request failed');
  return new ProblemError(
    'internal',
    "Holdpoint failed, and approved nothing. The server's log has the cause.",
  ).problem;
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (problem.status === 429 || problem.status === 503) void reply.header('retry-after', '1');
  if (problem.status === 401) void reply.header('www-authenticate', 'Bearer');
  void reply.code(problem.status).type('application/problem+json').send(writeJson(problem));
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = problemOf(error, this.logger, gateIdIn(reply.request));
    annotate({ 'error.type': problem.code });
    sendProblem(reply, problem);
  }
}

import type { z } from 'zod';

/** Something that one service asks of another by request/reply. */
export interface Command<Request = unknown, Reply = unknown> {
  /** Who answers, for the error when nobody does. */
  service: string;
  subject: string;
  request: z.ZodType<Request>;
  /** Carries the reply's type. Never set. */
  reply?: Reply;
}
export type RequestOf<C> = C extends Command<infer Request, unknown> ? Request : never;
export type ReplyOf<C> = C extends Command<unknown, infer Reply> ? Reply : never;

export const command =
  <Reply>() =>
  <Request>(service: string, name: string, request: z.ZodType<Request>): Command<Request, Reply> => ({
    service,
    subject: `holdpoint.service.${service}.${name}`,
    request,
  });

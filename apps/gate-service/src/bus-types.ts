import type { COMMANDS, ReplyOf, RequestOf } from '@holdpoint/contracts';

type Commands = typeof COMMANDS;

/** The payload and the result of a `@MessagePattern` handler. */
export type Request<Name extends keyof Commands> = RequestOf<Commands[Name]>;
export type Reply<Name extends keyof Commands> = Promise<ReplyOf<Commands[Name]>>;

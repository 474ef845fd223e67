import { PLATFORMS } from '@holdpoint/catalogue';
import { notifierCommands, type NotifierCommands, type ReplyOf, type RequestOf } from '@holdpoint/contracts';
import { MessagePattern } from '@nestjs/microservices';

type Name = keyof NotifierCommands;

/** Answers on each platform's subject. Any platform in the payload has been held to that subject's. */
export const FromNotifiers = (name: Name): MethodDecorator =>
  MessagePattern(PLATFORMS.map((platform) => notifierCommands(platform)[name].subject));

export type ChatRequest<N extends Name> = RequestOf<NotifierCommands[N]>;
export type ChatReply<N extends Name> = Promise<ReplyOf<NotifierCommands[N]>>;

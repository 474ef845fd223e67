import { NOTIFIERS } from '@holdpoint/catalogue';
import { NOTIFIER_COMMANDS, type NotifierCommands, type ReplyOf, type RequestOf } from '@holdpoint/contracts';
import { MessagePattern } from '@nestjs/microservices';

type Name = keyof NotifierCommands;

/**
 * Answers on the subject of each platform that may ask it, so that one which only sends can speak for nobody on any
 * broker. Any platform in the payload has been held to that subject's.
 */
export const FromNotifiers = (name: Name): MethodDecorator =>
  MessagePattern(
    NOTIFIERS.flatMap(({ platform, hasBot, asks }) => {
      const { subject } = NOTIFIER_COMMANDS.get(platform)![name];
      return hasBot || asks!.some((asked) => subject.endsWith(`.${asked}`)) ? subject : [];
    }),
  );

export type ChatRequest<N extends Name> = RequestOf<NotifierCommands[N]>;
export type ChatReply<N extends Name> = Promise<ReplyOf<NotifierCommands[N]>>;

import { COMMANDS, type ReplyOf, type RequestOf } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { checkPatterns, maskInspected, maskReply } from './masking';
import { inspectCall } from './risk';

type Commands = typeof COMMANDS;

@Controller()
export class RedactionController {
  @MessagePattern(COMMANDS.inspect.subject)
  inspect({ request, patterns }: RequestOf<Commands['inspect']>): ReplyOf<Commands['inspect']> {
    return maskInspected(request, inspectCall(request.ask, request.boundaries ?? []), patterns);
  }

  @MessagePattern(COMMANDS.mask.subject)
  mask({ value, patterns }: RequestOf<Commands['mask']>): ReplyOf<Commands['mask']> {
    return maskReply(value, patterns);
  }

  @MessagePattern(COMMANDS.checkPatterns.subject)
  checkPatterns({ patterns }: RequestOf<Commands['checkPatterns']>): ReplyOf<Commands['checkPatterns']> {
    return { errors: checkPatterns(patterns) };
  }
}

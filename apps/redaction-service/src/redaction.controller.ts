import { COMMANDS, type ReplyOf, type RequestOf } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { JobRunner } from './job-runner';
import type { Input, Output } from './jobs';
import { checkPatterns } from '@holdpoint/masking';

type CheckPatterns = typeof COMMANDS.checkPatterns;

@Controller()
export class RedactionController {
  constructor(private readonly jobs: JobRunner) {}

  @MessagePattern(COMMANDS.inspect.subject)
  inspect(input: Input<'inspect'>): Promise<Output<'inspect'>> {
    return this.jobs.run('inspect', input);
  }

  @MessagePattern(COMMANDS.mask.subject)
  mask(input: Input<'mask'>): Promise<Output<'mask'>> {
    return this.jobs.run('mask', input);
  }

  @MessagePattern(COMMANDS.checkPatterns.subject)
  checkPatterns({ patterns }: RequestOf<CheckPatterns>): ReplyOf<CheckPatterns> {
    return { errors: checkPatterns(patterns) };
  }
}

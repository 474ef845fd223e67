import { invalidFields } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Authority, originOf } from '../callers';
import { Directories } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from './redaction';

@Controller()
export class MaskingController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly redaction: Redaction,
  ) {}

  @Route('getMasking')
  async masking(@Input() { caller }: Call<'getMasking'>): Answered<'getMasking'> {
    return { patterns: await this.directories.of(caller.workspace).patterns() };
  }

  @Route('saveMasking')
  async saveMasking(@Input() { caller, body }: Call<'saveMasking'>): Answered<'saveMasking'> {
    const errors = await this.redaction.checkPatterns(body.patterns);
    if (errors.length > 0) throw invalidFields(errors);
    await this.authority.commit(caller, (unit) =>
      unit.record('holdpoint.masking.saved.v1', caller.workspace, { ...originOf(caller), ...body }),
    );
    return body;
  }
}

import { isDeepStrictEqual } from 'node:util';
import { invalidFields, ProblemError } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Authority, originOf } from '../callers';
import { Directories, directoryIn } from '../directory';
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
    const { patterns, replaces } = body;
    const errors = await this.redaction.checkPatterns(patterns);
    if (errors.length > 0) throw invalidFields(errors);
    await this.authority.commit(caller, async (unit) => {
      const saved = await directoryIn(unit).patterns();
      // A repeat, after an answer that was lost, finds its own patterns.
      if (replaces && !isDeepStrictEqual(saved, replaces) && !isDeepStrictEqual(saved, patterns)) {
        throw new ProblemError(
          'conflict',
          'Someone changed the patterns meanwhile, so nothing was saved. Read them and try again.',
        );
      }
      await unit.record('holdpoint.masking.saved.v1', caller.workspace, { ...originOf(caller), patterns });
    });
    return { patterns };
  }
}

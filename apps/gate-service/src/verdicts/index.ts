import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { Suggestions } from './suggestions';
import { VerdictsController } from './verdicts.controller';

/** A person's or a model's side of a gate: decide, review and reassign. */
@Module({
  imports: [GatesModule, MaskingModule],
  controllers: [VerdictsController],
  providers: [Suggestions],
})
export class VerdictsModule {}

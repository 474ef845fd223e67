import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { CoordinatedVerdicts } from './coordinated';
import { Suggestions } from './suggestions';
import { VerdictsController } from './verdicts.controller';

/** A person's, a coordinator's or a model's side of a gate: decide, review and reassign. */
@Module({
  imports: [GatesModule, MaskingModule],
  controllers: [VerdictsController],
  providers: [CoordinatedVerdicts, Suggestions],
})
export class VerdictsModule {}

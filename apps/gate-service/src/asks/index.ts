import { Module } from '@nestjs/common';
import { DigestsModule } from '../digests';
import { GatesModule } from '../gates';
import { LimitsModule } from '../limits';
import { MaskingModule } from '../masking';
import { AsksController } from './asks.controller';
import { Claims } from './claims';
import { Opener } from './opener';
import { Reviewer } from './reviewer';

export { Claims, Opener };

/** A runner's side of a gate: open, claim, report and withdraw. */
@Module({
  imports: [GatesModule, MaskingModule, DigestsModule, LimitsModule],
  controllers: [AsksController],
  providers: [Opener, Claims, Reviewer],
  exports: [Opener, Claims],
})
export class AsksModule {}

import { Module } from '@nestjs/common';
import { DigestsModule } from '../digests';
import { GatesModule } from '../gates';
import { LimitsModule } from '../limits';
import { MaskingModule } from '../masking';
import { AsksController } from './asks.controller';
import { Claims } from './claims';
import { Opener } from './opener';
import { Reports } from './reports';
import { Reviewer } from './reviewer';

export type { Wait } from './claims';
export { Claims, Opener, Reports };

/** A runner's side of a gate: open, claim, report and withdraw. */
@Module({
  imports: [GatesModule, MaskingModule, DigestsModule, LimitsModule],
  controllers: [AsksController],
  providers: [Opener, Claims, Reports, Reviewer],
  exports: [Opener, Claims, Reports],
})
export class AsksModule {}

import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { ContinuationsController } from './continuations.controller';
import { Runs } from './runs';
import { Upkeep } from './upkeep';

export { assertNotContinuing } from './runs';
export { CONTINUATION_TABLES } from './table';
export { dropChunks, dropContinuations, failContinuations } from './upkeep';

/** The one run that follows a ready turn, and its sealed answer. They live beside the log. */
@Module({ imports: [GatesModule], controllers: [ContinuationsController], providers: [Runs, Upkeep] })
export class ContinuationsModule {}

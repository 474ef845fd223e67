import { Module } from '@nestjs/common';
import { ParkedModule } from '../parked';
import { CatchUp } from './catch-up';
import { StreamKeeper } from './keeper';
import { OldEventsController } from './old-events.controller';

export { BOOKMARK_TABLES } from './bookmarks';
export { oweSweep, SWEEP_TABLES } from './sweeps';

/** Bounds the broker's streams, and serves from the log what they have dropped. */
@Module({ imports: [ParkedModule], controllers: [OldEventsController], providers: [CatchUp, StreamKeeper] })
export class StreamsModule {}

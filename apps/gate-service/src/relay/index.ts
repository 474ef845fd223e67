import { Module } from '@nestjs/common';
import { Lifecycle } from './lifecycle';

export { markStreamsStale, STALE_STREAM_TABLES } from './stale-streams';

/** Copies the log to the bus, and refuses commands on a log that has lost its end. */
@Module({ providers: [Lifecycle] })
export class RelayModule {}

import { Global, Module } from '@nestjs/common';
import { Lifecycle } from './lifecycle';

export { markStreamsStale, STALE_STREAM_TABLES } from './stale-streams';

/**
 * Copies the log to the bus, and refuses commands on a log that has lost its end. It is global only because Nest
 * starts those modules first: no other may take a command before the log has been checked.
 */
@Global()
@Module({ providers: [Lifecycle] })
export class RelayModule {}

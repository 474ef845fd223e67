import { Module } from '@nestjs/common';
import { Schedule } from './schedule';

export { prune, type Pruned, type PruneOptions } from './prune';
export { KEPT } from './rules';
export { reclaimSpace } from './space';

/** Removes old tasks from the log and the tables. */
@Module({ providers: [Schedule] })
export class RetentionModule {}

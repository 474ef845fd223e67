import { Module } from '@nestjs/common';
import { DigestsModule } from '../digests';
import { Ledger } from './ledger';

export { forgetUses } from './erasure';
export { dropLimitUses, LIMIT_TABLES, LimitProjection } from './projection';
export { Ledger };

/** How much of each rule's limit has been used. */
@Module({ imports: [DigestsModule], providers: [Ledger], exports: [Ledger] })
export class LimitsModule {}

import { Module } from '@nestjs/common';
import { MaskingModule } from '../masking';
import { History } from './history';
import { HistoryController } from './history.controller';

export { eraseGate } from './erasure';
export { HISTORY_TABLES } from './history';

/** Erasure, and what an auditor asks of past gates. */
@Module({ imports: [MaskingModule], controllers: [HistoryController], providers: [History] })
export class HistoryModule {}

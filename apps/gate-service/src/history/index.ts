import { Module } from '@nestjs/common';
import { MaskingModule } from '../masking';
import { HistoryController } from './history.controller';

export { eraseGate } from './erasure';
export { HISTORY_TABLES } from './queries';
export { removeTask } from './task-erasure';

/** Erasure, and what an auditor asks of past gates. */
@Module({ imports: [MaskingModule], controllers: [HistoryController] })
export class HistoryModule {}

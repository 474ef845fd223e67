import { Module } from '@nestjs/common';
import { ParkedModule } from '../parked';
import { GateMetrics } from './gate-metrics';
import { StorageMetrics } from './storage-metrics';

/** Counts gates, and measures what waits and what is stored. */
@Module({ imports: [ParkedModule], providers: [GateMetrics, StorageMetrics] })
export class MetricsModule {}

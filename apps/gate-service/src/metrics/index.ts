import { Module } from '@nestjs/common';
import { ParkedModule } from '../parked';
import { GateMetrics } from './gate-metrics';

/** Counts gates, and measures what waits. */
@Module({ imports: [ParkedModule], providers: [GateMetrics] })
export class MetricsModule {}

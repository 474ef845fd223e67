import { Module } from '@nestjs/common';
import { ParkedTable } from './parked-table';
import { ParkedController } from './parked.controller';

export { ParkedTable } from './parked-table';
export { PARKED_TABLES } from './tables';

/** The events that a service gave up on. */
@Module({ controllers: [ParkedController], providers: [ParkedTable], exports: [ParkedTable] })
export class ParkedModule {}

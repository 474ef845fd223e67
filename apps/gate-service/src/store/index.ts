import { Bus } from '@holdpoint/bus';
import { Database, type DatabaseOptions } from '@holdpoint/database';
import { type DynamicModule, Module } from '@nestjs/common';
import { Store } from './store';
import type { ProjectionClass } from './unit-of-work';

export { Conditions } from './conditions';
export { deriveId, escaped, randomId } from './ids';
export { pageOf } from './page';
export { fromNewerVersion, rebuild } from './rebuild';
export { Store, type Work } from './store';
export { timeline } from './timeline';
export { type Needs, OWN_STREAM, type Projection, UnitOfWork } from './unit-of-work';
export { type Rows, WorkingSet } from './working-set';

// For an event's subject and headers.
const BROKER_HEADROOM_BYTES = 4096;

@Module({})
export class StoreModule {
  static of(options: DatabaseOptions, projections: readonly ProjectionClass[]): DynamicModule {
    const open = (database: Database, bus: Bus) =>
      new Store(database, projections, () => bus.maxPayloadBytes - BROKER_HEADROOM_BYTES);
    return {
      module: StoreModule,
      global: true,
      providers: [
        { provide: Database, useFactory: () => Database.open(options) },
        { provide: Store, inject: [Database, Bus], useFactory: open },
      ],
      exports: [Database, Store],
    };
  }
}

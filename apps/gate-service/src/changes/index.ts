import { Global, Module } from '@nestjs/common';
import { Changes } from './changes';

export { Changes } from './changes';
export type { Watch } from './watch';

/** Wakes waiters, on every replica. */
@Global()
@Module({ providers: [Changes], exports: [Changes] })
export class ChangesModule {}

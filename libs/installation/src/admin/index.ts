// What an operator does with the authority of access to the database.
export { backUp } from './backup';
export { adoptSettingsOf } from './credentials';
export { type Installation, operate } from './database';
export { migrateAll } from './migrate';
export { type ParkedEventKey, type ParkedFilter, retryParked } from './parked';
export { prune } from './prune';
export { checkRestorable, type Restored, restore, type RestoreOptions } from './restore';
export { rotateKey } from './rotate';
export type { Operator } from '@holdpoint/gate-service';

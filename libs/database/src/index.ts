export { dump } from './backup/dump';
export { BadBackup, type Chunks } from './backup/format';
export { checkBackup, load, type Loaded } from './backup/load';
export { Database, type DatabaseOptions } from './database';
export {
  hasTable,
  lockSchema,
  migrate,
  migrateIn,
  type Migration,
  migrationsOf,
  pendingMigrations,
  type Schema,
} from './migrate';
export { prepared } from './prepared';
export { inSession, isBehindPooler, type Session } from './session';
export type { Sql } from './sql';
export type { Transaction } from './transaction';

export { Database, type DatabaseOptions, type Sql } from './database';
export { hasTable, migrate, type Migration, NewerSchema, pendingMigrations, type Schema } from './migrate';
export { CannotConnect, inSession } from './session';

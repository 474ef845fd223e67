export { Database, type DatabaseOptions, type Sql } from './database';
export type { Migration } from './migrate';

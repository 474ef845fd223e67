// PGlite has neither autovacuum nor a checkpointer. Left alone, its tables and its write-ahead log would only grow.
import { message } from './wire';

export const UPKEEP_EVERY_MS = 60_000;

// About autovacuum's own thresholds. VACUUM cannot run inside a function, so this only writes the statements.
const VACUUMS = `
  SELECT format('VACUUM (ANALYZE) %s;', relid::regclass) FROM pg_stat_all_tables JOIN pg_class ON oid = relid
  WHERE relkind = 'r'
    AND (greatest(n_dead_tup, n_mod_since_analyze) > 50 + 0.2 * reltuples OR age(relfrozenxid) > 200000000)`;

export function keepUp(execute: (request: Buffer) => Buffer): void {
  const run = (statement: string) => execute(message('Q', `${statement}\0`)).toString();
  run('SELECT pg_stat_force_next_flush()');
  for (const [vacuum] of run(VACUUMS).matchAll(/VACUUM \(ANALYZE\) [\w."]+;/g)) run(vacuum);
  run('CHECKPOINT');
}

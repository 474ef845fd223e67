import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import type { Conditions } from '../store';
import { Indexer } from './indexer';
import { queryOf } from './words';

/** A search that more entries match is for something common. */
const FEW_HITS = 3000;
const NEWEST_ROWS = 2000;

/** How the index names a row of each table. A task has the entries of its gates too. */
const KEYS = {
  gates: { inIndex: 'position', inTable: 'position', type: 'bigint' },
  tasks: { inIndex: 'task', inTable: 'id', type: 'text' },
};

interface Listing {
  table: keyof typeof KEYS;
  columns: string;
  /** Its first value is the workspace. */
  where: Conditions;
  limit: number;
}

@Injectable()
export class Search {
  constructor(
    private readonly database: Database,
    private readonly indexer: Indexer,
  ) {}

  /**
   * The newest rows of a listing, or of those among them that match `q`. The plan is chosen here: Postgres cannot tell
   * a rare word from a common one, and would read a whole table for a word that is nowhere.
   */
  async newest<Row>(workspace: string, listing: Listing, q: string | undefined): Promise<Row[]> {
    const { table, columns, where, limit } = listing;
    const rows = `FROM gate.${table} WHERE ${where.toString()}`;
    const newestFirst = `ORDER BY ${table}.position DESC`;
    if (q === undefined)
      return this.database.query(`SELECT ${columns} ${rows} ${newestFirst} LIMIT ${limit}`, where.values);

    const query = queryOf(q);
    await this.indexer.catchUp(workspace);
    const { inIndex, inTable, type } = KEYS[table];
    const next = `$${where.values.length + 1}`;
    const run = (text: string, value: unknown) => this.database.query<Row>(text, [...where.values, value]);
    // The `||` keeps the planner off the primary key.
    const hits = (value: string) => `WITH hits AS MATERIALIZED (
      SELECT ${inIndex} AS hit FROM gate.search WHERE workspace || '' = $1 AND words @@ ${value}::tsquery)`;
    // Gates come in the order of their hits, so the look-ups stop when the page is full.
    const rowsOfHits = `SELECT found.* FROM (SELECT DISTINCT hit FROM hits ORDER BY hit DESC) AS sorted,
      LATERAL (SELECT ${columns} ${rows} AND ${inTable} = hit OFFSET 0) AS found
      ORDER BY ${table === 'gates' ? 'hit' : 'found.position'} DESC LIMIT ${limit}`;

    const first = await this.database.query<{ hit: string }>(
      `${hits('$2')} SELECT hit FROM hits LIMIT ${FEW_HITS + 1}`,
      [workspace, query],
    );
    if (first.length <= FEW_HITS) {
      const all = first.map(({ hit }) => hit);
      return run(`WITH hits AS (SELECT unnest(${next}::${type}[]) AS hit) ${rowsOfHits}`, all);
    }

    // What is common mostly fills a page from the newest rows.
    const recent = await run(
      `SELECT ${columns} FROM (SELECT * ${rows} ${newestFirst} LIMIT ${NEWEST_ROWS}) AS ${table}
       WHERE EXISTS (
         SELECT FROM (SELECT words FROM gate.search WHERE workspace = $1 AND ${inIndex} = ${table}.${inTable} OFFSET 0) AS own
         WHERE words @@ ${next}::tsquery)
       ${newestFirst} LIMIT ${limit}`,
      query,
    );
    if (recent.length === limit) return recent;
    const older = await this.database.query(`SELECT ${rows} OFFSET ${NEWEST_ROWS} LIMIT 1`, where.values);
    return older.length === 0 ? recent : run(`${hits(next)} ${rowsOfHits}`, query);
  }
}

import { type Gate, Id, type Image } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../callers';
import { randomId, type UnitOfWork } from '../store';

export const IMAGE_TABLES = {
  AddPassesAndImages1798000000003: `
    CREATE TABLE gate.images (
      workspace  text COLLATE "C" NOT NULL,
      id         text COLLATE "C" NOT NULL,
      agent      text COLLATE "C" NOT NULL,
      type       text NOT NULL,
      -- Null once a gate names it.
      keep_until timestamptz,
      data       bytea NOT NULL,
      PRIMARY KEY (workspace, id)
    );
    -- Already compressed, and read in slices.
    ALTER TABLE gate.images ALTER data SET STORAGE EXTERNAL;
    CREATE INDEX images_unused ON gate.images (keep_until) WHERE keep_until IS NOT NULL;`,
  IndexVisuals1798000000262: `
    CREATE INDEX gates_visual ON gate.gates (workspace, agent) WHERE kind = 'visual';`,
};

type Captured = Pick<Gate, 'ask' | 'agent'>;

const OF_GATE = 'workspace = $1 AND agent = $2 AND id = ANY($3)';

function imagesIn(ask: Gate['ask']) {
  const ids = ask.kind === 'visual' ? ask.captures.flatMap(({ before, after }) => [before, after]) : [];
  return ids.filter((id) => Id.safeParse(id).success);
}

const valuesOf = (workspace: string, { ask, agent }: Captured) => [workspace, agent, imagesIn(ask)];

export async function keepImages({ sql, workspace }: UnitOfWork, gate: Captured): Promise<void> {
  if (gate.ask.kind === 'visual')
    await sql.query(`UPDATE gate.images SET keep_until = NULL WHERE ${OF_GATE}`, valuesOf(workspace, gate));
}

export async function dropImages({ sql, workspace }: UnitOfWork, gate: Captured): Promise<void> {
  await sql.query(`DELETE FROM gate.images WHERE ${OF_GATE}`, valuesOf(workspace, gate));
}

/** For gates that have been pruned. A gate that stays may name the same screenshot, as its `before`. */
export async function dropUnusedImages({ sql, workspace }: UnitOfWork, gates: Captured[]): Promise<void> {
  for (const agent of new Set(gates.map((gate) => gate.agent))) {
    await sql.query(
      `DELETE FROM gate.images WHERE ${OF_GATE} AND id NOT IN (
         SELECT named[1] FROM gate.gates g JOIN gate.events USING (workspace, position),
           regexp_matches(gate.whole(body), '"(?:before|after)":"([0-9a-z]+)"', 'g') AS named
         WHERE g.workspace = $1 AND g.agent = $2 AND kind = 'visual')`,
      [workspace, agent, gates.filter((gate) => gate.agent === agent).flatMap(({ ask }) => imagesIn(ask))],
    );
  }
}

@Injectable()
export class Images {
  constructor(private readonly database: Database) {}

  /** An upload that no gate names within a day is dropped. */
  async store({ workspace, name }: Caller, type: Image['type'], data: Buffer): Promise<Image> {
    const id = randomId();
    await this.database.query(
      `WITH old AS (DELETE FROM gate.images WHERE keep_until < now())
       INSERT INTO gate.images VALUES ($1, $2, $3, $4, now() + interval '1 day', $5)`,
      [workspace, id, name, type, data],
    );
    return { id, type, bytes: data.length };
  }

  /** Only its own agent's: naming another's image in an ask does not reveal it. */
  of(workspace: string, gate: Captured): Promise<Image[]> {
    const query = `SELECT id, type, octet_length(data) AS bytes FROM gate.images WHERE ${OF_GATE}`;
    return this.database.query(query, valuesOf(workspace, gate));
  }

  async read(workspace: string, id: string, offset: number, length: number) {
    const [row] = await this.database.query<{ type: string; data: Buffer }>(
      'SELECT type, substring(data FROM $3::int + 1 FOR $4::int) AS data FROM gate.images WHERE workspace = $1 AND id = $2',
      [workspace, id, offset, length],
    );
    return row;
  }
}

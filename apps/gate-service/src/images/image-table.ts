import { type Gate, Id, type Image } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { randomId } from '../store/ids';

type Captured = Pick<Gate, 'ask' | 'agent'>;

const OF_GATE = 'workspace = $1 AND agent = $2 AND id = ANY($3)';

function valuesOf(workspace: string, { ask, agent }: Captured) {
  const ids = ask.kind === 'visual' ? ask.captures.flatMap(({ before, after }) => [before, after]) : [];
  return [workspace, agent, ids.filter((id) => Id.safeParse(id).success)];
}

/** An upload that no gate names within a day is dropped. */
export async function storeImage(
  sql: Sql,
  workspace: string,
  agent: string,
  type: Image['type'],
  data: Buffer,
): Promise<Image> {
  const id = randomId();
  await sql.query(
    `WITH old AS (DELETE FROM gate.images WHERE keep_until < now())
     INSERT INTO gate.images VALUES ($1, $2, $3, $4, now() + interval '1 day', $5)`,
    [workspace, id, agent, type, data],
  );
  return { id, type, bytes: data.length };
}

export async function keepImages(sql: Sql, workspace: string, gate: Captured): Promise<void> {
  if (gate.ask.kind === 'visual')
    await sql.query(`UPDATE gate.images SET keep_until = NULL WHERE ${OF_GATE}`, valuesOf(workspace, gate));
}

export async function dropImages(sql: Sql, workspace: string, gate: Captured): Promise<void> {
  await sql.query(`DELETE FROM gate.images WHERE ${OF_GATE}`, valuesOf(workspace, gate));
}

/** Only its own agent's: naming another's image in an ask does not reveal it. */
export function imagesOf(sql: Sql, workspace: string, gate: Captured): Promise<Image[]> {
  return sql.query(
    `SELECT id, type, octet_length(data) AS bytes FROM gate.images WHERE ${OF_GATE}`,
    valuesOf(workspace, gate),
  );
}

export async function readImage(sql: Sql, workspace: string, id: string, offset: number, length: number) {
  const [row] = await sql.query<{ type: string; data: Buffer }>(
    'SELECT type, substring(data FROM $3::int + 1 FOR $4::int) AS data FROM gate.images WHERE workspace = $1 AND id = $2',
    [workspace, id, offset, length],
  );
  return row;
}

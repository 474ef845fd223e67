// What the operator's commands need of the schema "audit".
import { deriveSignerKey, readNotes } from '@holdpoint/audit';
import { hasTable, type Sql } from '@holdpoint/database';

export interface Origin {
  workspace: string;
  origin: string;
}

export async function allOrigins(sql: Sql): Promise<Origin[]> {
  return (await hasTable(sql, 'audit', 'trees'))
    ? sql.query('SELECT workspace, origin FROM audit.trees')
    : [];
}

/** audit-service gives each workspace a new origin when it next looks. */
export function retireOrigins(sql: Sql): Promise<Origin[]> {
  return sql.query(
    'UPDATE audit.trees SET retired_at = now() WHERE retired_at IS NULL RETURNING workspace, origin',
  );
}

/** The workspaces whose newest checkpoint could not be built on with this secret alone. */
export async function workspacesNotSignedBy(sql: Sql, secret: string): Promise<string[]> {
  const trees = await sql.query<Origin & { checkpoint: string }>(
    'SELECT workspace, origin, checkpoint FROM audit.trees WHERE retired_at IS NULL ORDER BY workspace',
  );
  return trees
    .filter(({ origin, checkpoint }) => {
      const key = deriveSignerKey(secret, origin);
      return !readNotes(checkpoint)[0].signatures.some(({ id }) => id === key.id);
    })
    .map(({ workspace }) => workspace);
}

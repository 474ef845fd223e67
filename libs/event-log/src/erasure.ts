import type { Sql } from '@holdpoint/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The `type` column of a row whose event has been erased. */
export const TOMBSTONE = 'erased';

/** Turns a stream's events into tombstones, and returns their positions. The caller must log that it did. */
export async function eraseStream(sql: Sql, workspace: string, stream: string): Promise<string[]> {
  const rows = await sql.query<{ position: string }>(
    'SELECT position FROM gate.erase($1, $2) AS position ORDER BY 1',
    [workspace, stream],
  );
  return rows.map(({ position }) => position);
}

export class AllowErasure1798000000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Keeps the position and the RFC 6962 leaf hash, so the audit tree stays as it was.
      CREATE FUNCTION gate.tombstone(bigint, text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
        SELECT format('{"position":"%s","erasedLeafHash":"%s"}', $1,
          encode(sha256(decode('00', 'hex') || convert_to($2, 'UTF8')), 'base64'))
      $$;

      CREATE FUNCTION gate.erase(of_workspace text, of_stream text) RETURNS SETOF bigint
      LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
      BEGIN
        PERFORM set_config('holdpoint.erasing', 'on', true);
        RETURN QUERY UPDATE gate.events
          SET body = gate.tombstone(position, body), type = '${TOMBSTONE}', agent = NULL, task = NULL
          WHERE workspace = of_workspace AND stream = of_stream AND type LIKE 'holdpoint.gate.%'
          RETURNING position;
        PERFORM set_config('holdpoint.erasing', '', true);
      END $$;
      REVOKE ALL ON FUNCTION gate.erase FROM PUBLIC;

      DROP TRIGGER append_only ON gate.events;
      CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON gate.events
        FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();
      CREATE TRIGGER only_erasure BEFORE UPDATE ON gate.events FOR EACH ROW
        WHEN (current_setting('holdpoint.erasing', true) IS DISTINCT FROM 'on'
          OR NEW.body <> gate.tombstone(OLD.position, OLD.body)
          OR (NEW.workspace, NEW.position, NEW.stream, NEW.version) <> (OLD.workspace, OLD.position, OLD.stream, OLD.version))
        EXECUTE FUNCTION gate.refuse_change();
      ALTER TABLE gate.events ENABLE ALWAYS TRIGGER append_only, ENABLE ALWAYS TRIGGER only_erasure;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('What was erased cannot be brought back.'));
  }
}

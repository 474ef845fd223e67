import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateLog1798000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE gate.workspaces (
        name     text COLLATE "C" PRIMARY KEY,
        -- The last position given out. This row's lock orders every command of the workspace.
        position bigint NOT NULL DEFAULT 0,
        -- Gate and task ids are derived from it, so it never changes.
        id_salt  text NOT NULL
      ) WITH (fillfactor = 20);

      CREATE TABLE gate.events (
        workspace text COLLATE "C" NOT NULL,
        position  bigint NOT NULL,
        stream    text COLLATE "C" NOT NULL,
        version   integer NOT NULL,
        type      text NOT NULL,
        agent     text COLLATE "C",
        task      text COLLATE "C",
        -- Text, not jsonb: these exact bytes are published, and jsonb would reorder keys and refuse NUL.
        body      text NOT NULL,
        PRIMARY KEY (workspace, position),
        UNIQUE (workspace, stream, version)
      );
      CREATE INDEX events_of_task ON gate.events (workspace, task, position) WHERE task IS NOT NULL;

      CREATE FUNCTION gate.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        RAISE EXCEPTION 'The log is append-only: % is refused.', TG_OP USING ERRCODE = 'insufficient_privilege';
      END $$;
      CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON gate.events
        FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();
      ALTER TABLE gate.events ENABLE ALWAYS TRIGGER append_only;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The log is never dropped by a migration.'));
  }
}

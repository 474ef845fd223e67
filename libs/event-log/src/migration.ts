import { TOMBSTONE } from './erasure';
import { PACKING_TABLES } from './packing';
import { PRUNING_TABLES } from './pruning-tables';

export const LOG_TABLES = {
  ...PACKING_TABLES,
  ...PRUNING_TABLES,
  CreateLog1798000000000: `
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
    ALTER TABLE gate.events ENABLE ALWAYS TRIGGER append_only;`,
  AllowErasure1798000000002: `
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
    ALTER TABLE gate.events ENABLE ALWAYS TRIGGER append_only, ENABLE ALWAYS TRIGGER only_erasure;`,
  AddExpect1798000000240: `
    -- Ends a transaction whose writes were sent along with its lock, if what they rest on is not so.
    CREATE FUNCTION gate.expect(is_so boolean) RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
      IF is_so IS NOT TRUE THEN
        RAISE EXCEPTION 'Holdpoint ran ahead of its lock, and will try again. This is no fault.' USING ERRCODE = 'HP001';
      END IF;
    END $$;`,
  AllowErasureOfTasks1798000000270: `
    CREATE OR REPLACE FUNCTION gate.erase(of_workspace text, of_stream text) RETURNS SETOF bigint
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
    BEGIN
      PERFORM set_config('holdpoint.erasing', 'on', true);
      RETURN QUERY UPDATE gate.events
        SET body = gate.tombstone(position, body), type = '${TOMBSTONE}', agent = NULL, task = NULL
        WHERE workspace = of_workspace AND (stream = of_stream OR task = substring(of_stream FROM '^task-(.+)'))
          AND (type LIKE 'holdpoint.gate.%' OR stream = 'task-' || task AND type <> 'holdpoint.task.erased.v1')
        RETURNING position;
      PERFORM set_config('holdpoint.erasing', '', true);
    END $$;`,
};

import { PRUNING } from '@holdpoint/contracts';

export const BLOCK = 256;

export const PRUNING_TABLES = {
  AllowPruning1798000000260: `
    -- What is left of pruned events: for each, its place in a block of ${BLOCK} positions as a byte, and its leaf hash.
    CREATE TABLE gate.pruned (
      workspace text COLLATE "C" NOT NULL,
      block     bigint NOT NULL,
      -- The position of the event that names them.
      pruning   bigint NOT NULL,
      leaves    bytea NOT NULL,
      PRIMARY KEY (workspace, block, pruning)
    );
    ALTER TABLE gate.pruned ALTER leaves SET STORAGE EXTERNAL;

    -- Ids are derived, so a late repeat of a pruned call lands on its stream. Should two keys meet, a call is refused.
    CREATE TABLE gate.pruned_streams (
      workspace text COLLATE "C" NOT NULL,
      key       bigint NOT NULL,
      PRIMARY KEY (workspace, key)
    );
    CREATE FUNCTION gate.stream_key(text) RETURNS bigint LANGUAGE sql STABLE AS $$
      SELECT ('x' || encode(sha256(convert_to($1, 'UTF8')), 'hex'))::bit(64)::bigint
    $$;

    -- What the unique version of a stream did while the gate had rows. Its plan is kept as the table grows.
    CREATE FUNCTION gate.refuse_pruned() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
    BEGIN
      IF EXISTS (SELECT FROM gate.pruned_streams WHERE workspace = NEW.workspace AND key = gate.stream_key(NEW.stream)) THEN
        RAISE EXCEPTION 'The stream % was pruned, and cannot begin again.', NEW.stream USING ERRCODE = 'unique_violation';
      END IF;
      RETURN NEW;
    END $$;
    CREATE TRIGGER not_again BEFORE INSERT ON gate.events FOR EACH ROW
      WHEN (NEW.type = 'holdpoint.gate.requested.v1') EXECUTE FUNCTION gate.refuse_pruned();

    -- How far the other services let the log be pruned. It shows gate-service these numbers, and no more of theirs.
    CREATE FUNCTION gate.needed(of_workspace text, OUT signed bigint, OUT has_alert boolean, OUT undelivered bigint)
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
    BEGIN
      IF to_regclass('audit.trees') IS NOT NULL THEN
        SELECT size, EXISTS (SELECT FROM audit.alerts WHERE origin = tree.origin AND ended_at IS NULL) INTO signed, has_alert
        FROM audit.trees tree WHERE workspace = of_workspace AND retired_at IS NULL;
      END IF;
      IF to_regclass('webhook.deliveries') IS NOT NULL THEN
        SELECT min(position) INTO undelivered FROM webhook.deliveries d JOIN webhook.endpoints e ON e.id = d.endpoint
        WHERE e.workspace = of_workspace AND next_at IS NOT NULL;
      END IF;
      signed := coalesce(signed, 0);
      has_alert := coalesce(has_alert, false);
    END $$;

    -- Removes just what an event of the log names, and only signed events of tasks.
    CREATE FUNCTION gate.prune(of_workspace text, of_pruning bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog SET enable_seqscan = off AS $$
    DECLARE
      last_signed bigint := (gate.needed(of_workspace)).signed;
      named bigint[] := ARRAY(
        SELECT generate_series(substring(part FROM '^[0-9]+')::bigint, substring(part FROM '[0-9]+$')::bigint)
        FROM gate.events, unnest(string_to_array(body::json #>> '{data,positions}', ',')) AS part
        WHERE workspace = of_workspace AND position = of_pruning AND type = '${PRUNING}');
      removed integer;
    BEGIN
      PERFORM set_config('holdpoint.pruning', 'on', true);
      WITH gone AS (
        DELETE FROM gate.events
        WHERE workspace = of_workspace AND position = ANY(named) AND position <= last_signed
          AND task IS NOT NULL AND type NOT LIKE '%.erased.%'
        RETURNING position, stream, type, decode(split_part(gate.tombstone(position, body), '"', 8), 'base64') AS leaf
      ), streams AS (
        INSERT INTO gate.pruned_streams
        SELECT of_workspace, gate.stream_key(stream) FROM gone WHERE type = 'holdpoint.gate.requested.v1'
        ON CONFLICT DO NOTHING
      ), blocks AS (
        INSERT INTO gate.pruned
        SELECT of_workspace, position / ${BLOCK}, of_pruning,
          string_agg(set_byte(decode('00', 'hex'), 0, (position % ${BLOCK})::int) || leaf, '' ORDER BY position)
        FROM gone GROUP BY position / ${BLOCK}
      ) SELECT count(*) INTO removed FROM gone;
      PERFORM set_config('holdpoint.pruning', '', true);
      IF removed = 0 OR removed <> cardinality(named) THEN
        RAISE EXCEPTION 'Position % does not name only signed events of tasks.', of_pruning USING ERRCODE = 'insufficient_privilege';
      END IF;
    END $$;
    REVOKE ALL ON FUNCTION gate.needed, gate.prune FROM PUBLIC;

    DROP TRIGGER append_only ON gate.events;
    CREATE TRIGGER append_only BEFORE TRUNCATE ON gate.events FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();
    CREATE TRIGGER only_pruning BEFORE DELETE ON gate.events FOR EACH STATEMENT
      WHEN (current_setting('holdpoint.pruning', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION gate.refuse_change();
    ALTER TABLE gate.events ENABLE ALWAYS TRIGGER append_only, ENABLE ALWAYS TRIGGER only_pruning;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON gate.pruned
      FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON gate.pruned_streams
      FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();`,
};

export const GATE_TABLES = {
  CreateTables1798000000001: `
    -- An index for finding gates. Their state is always folded from the log.
    CREATE TABLE gate.gates (
      workspace     text COLLATE "C" NOT NULL,
      id            text COLLATE "C" NOT NULL,
      position      bigint NOT NULL,
      bytes         integer NOT NULL,
      agent         text COLLATE "C" NOT NULL,
      task          text COLLATE "C" NOT NULL,
      call_id       text COLLATE "C" NOT NULL,
      kind          text NOT NULL,
      labels        text[] NOT NULL,
      requested_at  timestamptz NOT NULL,
      lease_seconds integer,
      version       integer NOT NULL,
      status        text NOT NULL,
      is_open       boolean NOT NULL,
      decided_by    text[] NOT NULL,
      due_at        timestamptz,
      PRIMARY KEY (workspace, id)
    );
    CREATE INDEX gates_in_order ON gate.gates (workspace, position);
    CREATE INDEX gates_of_agent ON gate.gates (workspace, agent, position);
    CREATE INDEX gates_of_task ON gate.gates (workspace, task, position);
    CREATE INDEX gates_of_call ON gate.gates (workspace, call_id);
    CREATE INDEX gates_open ON gate.gates (workspace, position) WHERE is_open;
    CREATE INDEX gates_due ON gate.gates (workspace, due_at) WHERE due_at IS NOT NULL;
    CREATE INDEX gates_leased ON gate.gates (workspace, id) WHERE status = 'pending' AND lease_seconds IS NOT NULL;

    -- A snapshot, because a task is folded from every event of every one of its gates.
    CREATE TABLE gate.tasks (
      workspace  text COLLATE "C" NOT NULL,
      id         text COLLATE "C" NOT NULL,
      position   bigint NOT NULL,
      agent      text COLLATE "C" NOT NULL,
      key        text COLLATE "C" NOT NULL,
      status     text NOT NULL,
      has_grants boolean NOT NULL,
      version    integer NOT NULL,
      format     integer NOT NULL,
      state      text NOT NULL,
      PRIMARY KEY (workspace, id)
    ) WITH (fillfactor = 80);
    CREATE INDEX tasks_in_order ON gate.tasks (workspace, position);
    CREATE INDEX tasks_of_key ON gate.tasks (workspace, key);
    CREATE INDEX tasks_with_grants ON gate.tasks (workspace, agent) WHERE has_grants;

    -- Until when each replica has a runner waiting on a pending gate. Worth nothing after a crash, so not logged.
    CREATE UNLOGGED TABLE gate.presence (
      workspace  text COLLATE "C" NOT NULL,
      gate       text COLLATE "C" NOT NULL,
      replica    text COLLATE "C" NOT NULL,
      seen_until timestamptz NOT NULL,
      PRIMARY KEY (workspace, gate, replica)
    );`,
  IndexVerdicts1798000000020: `
    -- A row without indexed_version lacks the other three, until gate-service has folded its gate again.
    ALTER TABLE gate.gates ADD verdicts jsonb, ADD is_narrow boolean, ADD is_stuck boolean, ADD indexed_version integer;
    CREATE INDEX gates_unindexed ON gate.gates (workspace, position) WHERE indexed_version IS DISTINCT FROM version;
    CREATE INDEX events_refusals ON gate.events (workspace, position) WHERE type = 'holdpoint.decision.refused.v1';`,
  IndexDelegations1798000000200: `
    ALTER TABLE gate.gates ADD coordinator text COLLATE "C", ADD from_agent text COLLATE "C", ADD from_task text COLLATE "C";
    CREATE INDEX gates_of_coordinator ON gate.gates (workspace, coordinator, position) WHERE coordinator IS NOT NULL;
    CREATE INDEX gates_of_source ON gate.gates (workspace, from_agent, from_task, position) WHERE from_task IS NOT NULL;`,
};

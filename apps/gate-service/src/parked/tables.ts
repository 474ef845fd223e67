export const PARKED_TABLES = {
  CreateParked1798000000010: `
    -- Points at an event that a service gave up on, and holds none of its text.
    CREATE TABLE gate.parked (
      workspace    text COLLATE "C" NOT NULL,
      service      text COLLATE "C" NOT NULL,
      position     bigint NOT NULL,
      reason       text NOT NULL,
      parked_at    timestamptz NOT NULL DEFAULT now(),
      retries      integer NOT NULL DEFAULT 0,
      -- Set from when an operator asks for a retry until the service has answered. Nobody tries before then.
      retry_at     timestamptz,
      -- The row stays, so that a replay does not park the event again.
      dismissed_at timestamptz,
      PRIMARY KEY (workspace, service, position)
    );
    CREATE INDEX parked_to_retry ON gate.parked (retry_at) WHERE retry_at IS NOT NULL;`,
};

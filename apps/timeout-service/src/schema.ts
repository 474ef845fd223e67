import { migrationsOf } from '@holdpoint/database';

const migrations = migrationsOf({
  CreateTimers1790000000000: `
      CREATE TABLE timeout.timers (
        workspace text NOT NULL,
        gate_id text NOT NULL,
        version integer NOT NULL,
        -- Null when nothing is due. The row stays for a while, so that an older event cannot set it again.
        due_at timestamptz,
        -- When to prompt next: due_at at first, and later while a prompt is under way or after one has failed.
        fire_at timestamptz,
        changed_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (workspace, gate_id),
        CHECK ((due_at IS NULL) = (fire_at IS NULL))
      );
      CREATE INDEX timers_to_fire ON timeout.timers (fire_at) INCLUDE (workspace) WHERE fire_at IS NOT NULL;
      CREATE INDEX timers_to_prune ON timeout.timers (changed_at) WHERE fire_at IS NULL`,
});

export const timeoutSchema = { schema: 'timeout', migrations };

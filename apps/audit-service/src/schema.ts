import { migrationsOf } from '@holdpoint/database';

const migrations = migrationsOf({
  CreateTrees1798000000000: `
      -- One row for each origin. Whoever signs holds its lock, so checkpoints of one origin form a single line.
      CREATE TABLE audit.trees (
        origin     text COLLATE "C" PRIMARY KEY,
        workspace  text COLLATE "C" NOT NULL,
        size       bigint NOT NULL,
        checkpoint text NOT NULL,
        signed_at  timestamptz NOT NULL DEFAULT now(),
        -- Once set, nothing more is signed for this origin, and the workspace gets a new one.
        retired_at timestamptz
      ) WITH (fillfactor = 50);
      CREATE UNIQUE INDEX one_live_tree ON audit.trees (workspace) WHERE retired_at IS NULL;

      -- Up to 256 hashes side by side: leaves at level 0, and above that the roots of the full tiles one level down.
      CREATE TABLE audit.tiles (
        origin text COLLATE "C" NOT NULL REFERENCES audit.trees ON DELETE CASCADE,
        level  integer NOT NULL,
        index  bigint NOT NULL,
        hashes bytea NOT NULL,
        PRIMARY KEY (origin, level, index)
      );
      ALTER TABLE audit.tiles ALTER hashes SET STORAGE EXTERNAL;

      CREATE TABLE audit.comparisons (
        origin        text COLLATE "C" PRIMARY KEY REFERENCES audit.trees ON DELETE CASCADE,
        -- How far the comparison under way has come. Its goal is fixed at the start, so a busy log cannot outrun it.
        reached       bigint NOT NULL DEFAULT 0,
        goal          bigint NOT NULL DEFAULT 0,
        started_at    timestamptz NOT NULL DEFAULT now(),
        finished_size bigint,
        finished_at   timestamptz
      );

      CREATE TABLE audit.alerts (
        origin    text COLLATE "C" NOT NULL REFERENCES audit.trees ON DELETE CASCADE,
        source    text NOT NULL,
        kind      text NOT NULL,
        position  bigint,
        detail    text NOT NULL,
        raised_at timestamptz NOT NULL DEFAULT now(),
        seen_at   timestamptz NOT NULL DEFAULT now(),
        ended_at  timestamptz
      );
      CREATE UNIQUE INDEX one_lasting_alert ON audit.alerts (origin, source, kind) WHERE ended_at IS NULL;

      CREATE TABLE audit.deliveries (
        origin  text COLLATE "C" NOT NULL REFERENCES audit.trees ON DELETE CASCADE,
        target  text NOT NULL,
        -- Nobody tries before then: an attempt is under way, or has just failed.
        busy_until timestamptz,
        size    bigint,
        sent_at timestamptz,
        failure text,
        PRIMARY KEY (origin, target)
      )`,
});

export const auditSchema = { schema: 'audit', migrations };

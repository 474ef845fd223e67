import type { Migration } from '@holdpoint/database';
import { AllowErasure1798000000002, CreateLog1798000000000 } from '@holdpoint/event-log';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { CreateParked1798000000010 } from '../parked/migration';

/** Made from the log alone. `holdpoint admin rebuild` empties and refills them. */
export const READ_TABLES = ['gates', 'tasks', 'messages', 'directory', 'policies'];

class CreateTables1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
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

      CREATE TABLE gate.messages (
        workspace text COLLATE "C" NOT NULL,
        task      text COLLATE "C" NOT NULL,
        position  bigint NOT NULL,
        id        text COLLATE "C" NOT NULL,
        sender    text NOT NULL,
        PRIMARY KEY (workspace, task, position)
      );

      -- People, groups, agents, tokens and settings. A removed entry keeps its row, and so its name.
      CREATE TABLE gate.directory (
        workspace text COLLATE "C" NOT NULL,
        kind      text COLLATE "C" NOT NULL,
        name      text NOT NULL,
        position  bigint NOT NULL,
        removed   boolean NOT NULL DEFAULT false,
        entry     text NOT NULL,
        PRIMARY KEY (workspace, kind, name)
      );

      CREATE TABLE gate.policies (
        workspace text COLLATE "C" NOT NULL,
        agent     text COLLATE "C" NOT NULL,
        version   integer NOT NULL,
        policy    text NOT NULL,
        PRIMARY KEY (workspace, agent, version)
      );

      -- Beside the log, not made from it: an export must hold nothing that helps to sign in.
      CREATE TABLE gate.token_hashes (
        hash      text COLLATE "C" PRIMARY KEY,
        workspace text COLLATE "C" NOT NULL,
        token_id  text COLLATE "C" NOT NULL
      );

      -- Until when each replica has a runner waiting on a pending gate. Worth nothing after a crash, so not logged.
      CREATE UNLOGGED TABLE gate.presence (
        workspace  text COLLATE "C" NOT NULL,
        gate       text COLLATE "C" NOT NULL,
        replica    text COLLATE "C" NOT NULL,
        seen_until timestamptz NOT NULL,
        PRIMARY KEY (workspace, gate, replica)
      );
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Token hashes cannot be made again, so this is never undone.'));
  }
}

class AddPassesAndImages1798000000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE gate.passes (
        hash       text COLLATE "C" PRIMARY KEY,
        kind       text NOT NULL,
        workspace  text COLLATE "C" NOT NULL,
        token_id   text COLLATE "C" NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX passes_expiring ON gate.passes (expires_at);

      CREATE TABLE gate.images (
        workspace  text COLLATE "C" NOT NULL,
        id         text COLLATE "C" NOT NULL,
        agent      text COLLATE "C" NOT NULL,
        type       text NOT NULL,
        -- Null once a gate names it.
        keep_until timestamptz,
        data       bytea NOT NULL,
        PRIMARY KEY (workspace, id)
      );
      -- Already compressed, and read in slices.
      ALTER TABLE gate.images ALTER data SET STORAGE EXTERNAL;
      CREATE INDEX images_unused ON gate.images (keep_until) WHERE keep_until IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Screenshots cannot be made again, so this is never undone.'));
  }
}

class AddStaleStreams1798000000004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Has a row from a restore until gate-service has removed the broker's streams, which tell another history.
      CREATE TABLE gate.stale_streams (since timestamptz PRIMARY KEY DEFAULT now())`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE gate.stale_streams');
  }
}

class IndexVerdicts1798000000020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A row without indexed_version lacks the other three, until gate-service has folded its gate again.
      ALTER TABLE gate.gates ADD verdicts jsonb, ADD is_narrow boolean, ADD is_stuck boolean, ADD indexed_version integer;
      CREATE INDEX gates_unindexed ON gate.gates (workspace, position) WHERE indexed_version IS DISTINCT FROM version;
      CREATE INDEX events_refusals ON gate.events (workspace, position) WHERE type = 'holdpoint.decision.refused.v1';
      CREATE INDEX events_erasures ON gate.events (workspace, position) WHERE type = 'holdpoint.content.erased.v1';

      ALTER TABLE gate.token_hashes ADD last_used_at timestamptz;
      CREATE INDEX token_hashes_of_token ON gate.token_hashes (workspace, token_id);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The log may by now hold events that need these columns.'));
  }
}

export const MIGRATIONS: Migration[] = [
  CreateLog1798000000000,
  CreateTables1798000000001,
  AllowErasure1798000000002,
  AddPassesAndImages1798000000003,
  AddStaleStreams1798000000004,
  CreateParked1798000000010,
  IndexVerdicts1798000000020,
];

export const gateSchema = { schema: 'gate', migrations: MIGRATIONS };

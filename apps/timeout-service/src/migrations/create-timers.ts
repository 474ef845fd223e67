import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateTimers1790000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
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
      CREATE INDEX timers_to_prune ON timeout.timers (changed_at) WHERE fire_at IS NULL`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE timeout.timers');
  }
}

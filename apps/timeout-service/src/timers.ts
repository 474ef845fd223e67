import type { Timer } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';

/** A due timer that one replica has taken, to prompt for it. */
export interface TakenTimer {
  gateId: string;
  version: number;
  lateMs: number;
}

const FAILED_RETRY_MS = 1000;
// For a gate that is still due by our clock but not by gate-service's.
const UNCHANGED_RETRY_MS = 250;

const ms = (parameter: string) => `${parameter}::float8 * interval '1 millisecond'`;
const msIn = (interval: string) => `extract(epoch FROM ${interval})::float8 * 1000`;

// Statements that wait for rows lock them in the order of their keys, so that they cannot deadlock.
const LOCK_TAKEN = `
  SELECT gate_id, timer.version = taken.version AS is_as_taken
  FROM timeout.timers timer JOIN unnest($2::text[], $3::int[]) taken (gate_id, version) USING (gate_id)
  WHERE workspace = $1 ORDER BY gate_id FOR UPDATE OF timer`;

/** One row for each gate. Every method is one statement, and all times are the database's. */
@Injectable()
export class Timers {
  constructor(private readonly database: Database) {}

  /** Keeps each gate's newest version. Resolves to the time until the soonest timer that changed, if any. */
  saveFromEvents(timers: Timer[]): Promise<number | null> {
    return this.save(timers, false);
  }

  /** The same, and also brings a timer forward at the version that it has, since a lease moves without an event. */
  saveFromList(timers: Timer[]): Promise<number | null> {
    return this.save(timers, true);
  }

  /** The workspaces with a due timer, the longest waiting first, and the time until the next that is not yet due. */
  async outlook(): Promise<{ dueWorkspaces: string[]; nextInMs: number | null }> {
    const [outlook] = await this.database.query<{ dueWorkspaces: string[]; nextInMs: number | null }>(
      `SELECT
         array(SELECT workspace FROM timeout.timers WHERE fire_at <= now()
               GROUP BY workspace ORDER BY min(fire_at)) AS "dueWorkspaces",
         (SELECT ${msIn('min(fire_at) - clock_timestamp()')} FROM timeout.timers WHERE fire_at > now()) AS "nextInMs"`,
    );
    return outlook!;
  }

  /** Hides due timers from other replicas for `forMs`. If this one dies, they are due again after that. */
  take(workspace: string, limit: number, forMs: number): Promise<TakenTimer[]> {
    return this.database.query<TakenTimer>(
      `UPDATE timeout.timers SET fire_at = now() + ${ms('$3')}
       WHERE workspace = $1 AND gate_id = ANY (array(
         SELECT gate_id FROM timeout.timers WHERE workspace = $1 AND fire_at <= now()
         ORDER BY fire_at LIMIT $2 FOR UPDATE SKIP LOCKED))
       RETURNING gate_id AS "gateId", version, ${msIn('now() - due_at')} AS "lateMs"`,
      [workspace, limit, forMs],
    );
  }

  /**
   * An answer is newer than whatever we knew when we asked, even with a lower version: the gate may be gone, or
   * restored from a backup. Only against an event that has come in since do the versions decide.
   */
  async saveAnswers(workspace: string, taken: TakenTimer[], answers: Timer[]): Promise<void> {
    await this.database.query(
      `WITH locked AS (${LOCK_TAKEN})
       UPDATE timeout.timers timer SET version = answer.version, due_at = answer.due_at, changed_at = now(),
         fire_at = CASE WHEN answer.due_at <= now() AND answer.version = timer.version
                        THEN now() + ${ms('$7')} ELSE answer.due_at END
       FROM locked JOIN unnest($4::text[], $5::int[], $6::timestamptz[]) answer (gate_id, version, due_at) USING (gate_id)
       WHERE timer.workspace = $1 AND timer.gate_id = locked.gate_id
         AND (locked.is_as_taken OR answer.version >= timer.version)`,
      [
        workspace,
        ...columns(taken, 'gateId', 'version'),
        ...columns(answers, 'gateId', 'version', 'dueAt'),
        UNCHANGED_RETRY_MS,
      ],
    );
  }

  /** After a prompt that failed. They go behind the timers that have not been tried. */
  async putBack(workspace: string, taken: TakenTimer[]): Promise<void> {
    await this.database.query(
      `WITH locked AS (${LOCK_TAKEN})
       UPDATE timeout.timers timer SET fire_at = greatest(due_at, now() + ${ms('$4')}) FROM locked
       WHERE timer.workspace = $1 AND timer.gate_id = locked.gate_id AND locked.is_as_taken AND due_at IS NOT NULL`,
      [workspace, ...columns(taken, 'gateId', 'version'), FAILED_RETRY_MS],
    );
  }

  /** Forgets gates on which nothing has been due for an hour. An old event of one then costs one needless prompt. */
  async prune(): Promise<void> {
    await this.database.query(
      `DELETE FROM timeout.timers WHERE (workspace, gate_id) IN (
         SELECT workspace, gate_id FROM timeout.timers
         WHERE fire_at IS NULL AND changed_at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)`,
    );
  }

  private async save(timers: Timer[], mayBringForward: boolean): Promise<number | null> {
    if (timers.length === 0) return null;
    const [saved] = await this.database.query<{ inMs: number | null }>(
      `WITH saved AS (
         INSERT INTO timeout.timers AS timer (workspace, gate_id, version, due_at, fire_at)
         SELECT DISTINCT ON (workspace, gate_id) workspace, gate_id, version, due_at, due_at
         FROM unnest($1::text[], $2::text[], $3::int[], $4::timestamptz[]) given (workspace, gate_id, version, due_at)
         ORDER BY workspace, gate_id, version DESC
         ON CONFLICT (workspace, gate_id) DO UPDATE
         SET version = excluded.version, due_at = excluded.due_at, fire_at = excluded.fire_at, changed_at = now()
         WHERE excluded.version > timer.version
           OR ($5 AND excluded.version = timer.version AND excluded.due_at < coalesce(timer.due_at, 'infinity'))
         RETURNING fire_at)
       SELECT ${msIn('min(fire_at) - clock_timestamp()')} AS "inMs" FROM saved`,
      [...columns(timers, 'workspace', 'gateId', 'version', 'dueAt'), mayBringForward],
    );
    return saved?.inMs ?? null;
  }
}

const columns = <Row>(rows: Row[], ...names: (keyof Row)[]) =>
  names.map((name) => rows.map((row) => row[name]));

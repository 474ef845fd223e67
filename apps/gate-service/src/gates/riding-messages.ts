import { type Gate, LIMITS, type LoggedEvent, ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee } from '../callers';
import { escaped } from '../store';

/** Puts people's messages to a task on an answer about its gate. The runner keeps the cursor, so a lost answer loses none. */
@Injectable()
export class RidingMessages {
  constructor(private readonly database: Database) {}

  /** A refusal that shows the gate gets them too. */
  on(answer: Promise<Gate>, caller: Caller, after: string | undefined): Promise<Gate> {
    if (after === undefined) return answer;
    return answer.then(
      (gate) => this.addTo(gate, caller, after),
      async (error: unknown) => {
        if (error instanceof ProblemError && error.problem.gate)
          error.problem.gate = await this.addTo(error.problem.gate, caller, after);
        throw error;
      },
    );
  }

  /** Never rejects: the command has been committed, and its runner must hear so. */
  private async addTo(gate: Gate, caller: Caller, after: string): Promise<Gate> {
    // A coordinator reads the gate, and not its task.
    if (!canSee(caller, gate.agent)) return gate;
    // An unknown cursor was pruned, and all messages are newer; or a restore lost it, and those since then are.
    const rows = await this.database
      .query<{ body: string }>(
        `SELECT body FROM gate.messages m JOIN gate.events USING (workspace, position)
         WHERE workspace = $1 AND m.task = $2 AND sender = 'person' AND position > coalesce(
           (SELECT position FROM gate.messages WHERE workspace = $1 AND task = $2 AND id = $3),
           (SELECT max(position) FROM gate.events
            WHERE workspace = $1 AND type = 'holdpoint.workspace.restored.v1' AND $3 <> ''), 0)
         ORDER BY position LIMIT ${LIMITS.ridingMessages}`,
        [caller.workspace, gate.task.id, escaped(after)],
      )
      .catch(() => undefined);
    if (!rows) return gate;
    const events = rows.map(({ body }) => JSON.parse(body) as LoggedEvent<'holdpoint.task.messaged.v1'>);
    return { ...gate, messages: events.map(({ data }) => data.message) };
  }
}

import {
  type Fact,
  type LoggedEvent,
  type Message,
  type MessageQuery,
  type Page,
  ProblemError,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { StoredEvent } from '@holdpoint/event-log';
import { escaped, pageOf, type Projection, type UnitOfWork } from '../store';

export const MESSAGE_TABLES = {
  CreateTables1798000000001: `
    CREATE TABLE gate.messages (
      workspace text COLLATE "C" NOT NULL,
      task      text COLLATE "C" NOT NULL,
      position  bigint NOT NULL,
      id        text COLLATE "C" NOT NULL,
      sender    text NOT NULL,
      PRIMARY KEY (workspace, task, position)
    );`,
};

export class MessageProjection implements Projection {
  static readonly tables = ['messages'];

  constructor(private readonly unit: UnitOfWork) {}

  async apply({ type, data }: Fact, { position }: StoredEvent): Promise<void> {
    if (type === 'holdpoint.task.erased.v1') {
      const values = [this.unit.workspace, data.taskId];
      await this.unit.sql.deferred.query(
        'DELETE FROM gate.messages WHERE workspace = $1 AND task = $2',
        values,
      );
    }
    if (type !== 'holdpoint.task.messaged.v1') return;
    const values = [this.unit.workspace, data.task.id, position, data.message.id, data.message.from.type];
    await this.unit.sql.query('INSERT INTO gate.messages VALUES ($1, $2, $3, $4, $5)', values);
  }
}

export async function messagePosition(
  sql: Sql,
  workspace: string,
  task: string,
  messageId: string,
  field: string,
): Promise<string> {
  const [row] = await sql.query<{ position: string }>(
    'SELECT position FROM gate.messages WHERE workspace = $1 AND task = $2 AND id = $3',
    [workspace, task, escaped(messageId)],
  );
  if (!row) throw new ProblemError('invalid_request', `${field} must be the id of a message of this task.`);
  return row.position;
}

/** Oldest first, after a position. */
export async function pageOfMessages(
  sql: Sql,
  workspace: string,
  task: string,
  after: string | number,
  { from, limit }: MessageQuery,
): Promise<Page<Message>> {
  const rows = await sql.query<{ position: string; body: string }>(
    `SELECT position, body FROM gate.messages m JOIN gate.events USING (workspace, position)
     WHERE workspace = $1 AND m.task = $2 AND position > $3 AND ($4::text IS NULL OR sender = $4)
     ORDER BY position LIMIT $5`,
    [workspace, task, after, from, limit + 1],
  );
  return pageOf(
    rows,
    limit,
    ({ body }) => (JSON.parse(body) as LoggedEvent<'holdpoint.task.messaged.v1'>).data.message,
  );
}

export async function dropMessages({ sql, workspace }: UnitOfWork, taskIds: string[]): Promise<void> {
  await sql.query('DELETE FROM gate.messages WHERE workspace = $1 AND task = ANY($2)', [workspace, taskIds]);
}

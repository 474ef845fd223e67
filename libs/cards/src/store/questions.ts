import type { Message } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { OpenQuestion } from '../card/notices';

/** Agents' open questions, and the first answer to each. */
export class Questions {
  private readonly table: string;

  constructor(
    private readonly sql: Sql,
    schema: string,
  ) {
    this.table = `${schema}.questions`;
  }

  /** Resolves to whether it is new. */
  async add(question: OpenQuestion, sql: Sql): Promise<boolean> {
    const rows = await sql.query(
      `INSERT INTO ${this.table} AS known (id, question, task_id) VALUES ($1, $2, $3)
       ON CONFLICT (id) DO UPDATE SET question = $2 WHERE known.question IS NULL RETURNING 1`,
      [question.message.id, JSON.stringify(question), question.task.id],
    );
    return rows.length > 0;
  }

  async answer(taskId: string, id: string, answer: Message): Promise<void> {
    await this.sql.query(
      `INSERT INTO ${this.table} AS known (id, answer, task_id) VALUES ($1, $2, $3)
       ON CONFLICT (id) DO UPDATE SET answer = $2 WHERE known.answer IS NULL`,
      [id, JSON.stringify(answer), taskId],
    );
  }

  async forget(taskId: string): Promise<void> {
    await this.sql.query(`DELETE FROM ${this.table} WHERE task_id = $1`, [taskId]);
  }

  async get(id: string): Promise<{ question: OpenQuestion; answer: Message | null } | undefined> {
    const [row] = await this.sql.query<{ question: string; answer: string | null }>(
      `SELECT question, answer FROM ${this.table} WHERE id = $1 AND question IS NOT NULL`,
      [id],
    );
    return (
      row && {
        question: JSON.parse(row.question) as OpenQuestion,
        answer: JSON.parse(row.answer ?? 'null') as Message | null,
      }
    );
  }
}

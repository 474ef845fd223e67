import { createHash } from 'node:crypto';
import type { Sql } from '@holdpoint/database';
import { recordedTraceparent } from '@holdpoint/tracing';

export type Role =
  /** About a gate. A `card` whose `part` is not empty was asked for, or is a duplicate that was found. */
  | 'card'
  | 'images'
  | 'whole'
  | 'payload'
  /** One whose `part` is not empty says that the gate is stuck. */
  | 'reminder'
  | 'receipt'
  /** About a task. */
  | 'thread'
  /** About an agent's message. */
  | 'question'
  /** Asks for the text of the button whose data starts its `part`. */
  | 'prompt';

export interface NewPost {
  workspace: string;
  /** The id of the gate, task or message that it is about. */
  subject: string;
  /** The task in whose thread it goes. */
  taskId: string;
  role: Role;
  /** Tells apart the posts of one role, subject and chat. */
  part: string;
  chat: string;
  /** The person or team whose chat it is. Empty for a post that someone asked for. */
  recipient: string;
  /** For one that is in the chat already. */
  message?: string | null;
  /** It is not looked at before then. */
  dueAt?: string | null;
}

export interface Post extends NewPost {
  key: string;
  message: string | null;
  uploads: string[] | null;
  triedAt: Date | null;
  sentAt: Date | null;
  createdAt: Date;
  /** A hash of what the message shows. Null where that is not known. */
  shown: string | null;
  /** It had buttons when it was last sent or edited, or has yet to be withdrawn. */
  isOpen: boolean;
  isPlain: boolean;
  /** Why it was given up on. */
  failure: string | null;
  isUnreachable: boolean;
  prompts: number;
  /** The trace of what last made it due, if that is recorded. */
  traceparent: string | null;
}

const CHANGEABLE = {
  chat: 'chat',
  message: 'message',
  uploads: 'uploads',
  triedAt: 'tried_at',
  sentAt: 'sent_at',
  shown: 'shown',
  isOpen: 'is_open',
  isPlain: 'is_plain',
  failure: 'failure',
  isUnreachable: 'is_unreachable',
} as const;
const COLUMNS = `key, workspace, subject, task_id AS "taskId", role, part, recipient, created_at AS "createdAt", prompts,
  traceparent, ${Object.entries(CHANGEABLE)
    .map(([field, column]) => `${column} AS "${field}"`)
    .join(', ')}`;
const PROMPTED = 'prompts = prompts + 1, due_at = coalesce(due_at, now())';

/** The same post always has the same key, which is why planning it twice posts it once. */
const keyOf = ({ workspace, subject, role, part, chat }: NewPost) =>
  createHash('sha256')
    .update(JSON.stringify([workspace, subject, role, part, chat]))
    .digest('base64url')
    .slice(0, 24);

/** A second message for one post, from a send that was repeated. It is kept true like the first. */
export const copyOf = (post: Post, message: string): NewPost => ({
  ...post,
  part: `${post.part} copy ${message}`,
  message,
});

/** Undefined for a post about a task or a message. */
export const gateIdOf = ({ role, subject }: Post): string | undefined =>
  role === 'thread' || role === 'question' || role === 'prompt' ? undefined : subject;

export function pathOf(post: Post): string {
  const gateId = gateIdOf(post);
  return `/tasks/${post.taskId}${gateId ? `/gates/${gateId}` : ''}`;
}

export const isDelivered = ({ message, uploads }: Post): boolean => message !== null || uploads !== null;

/** Where each message is, and which of them are due to be compared with what they should show. */
export class Posts {
  private readonly table: string;

  constructor(
    private readonly sql: Sql,
    schema: string,
    private readonly onDue: () => void,
  ) {
    this.table = `${schema}.posts`;
  }

  /** New ones go out in the order given. One that exists is left as it is, unless it is a card that was passed over. */
  async add(posts: NewPost[], sql = this.sql): Promise<void> {
    if (posts.length === 0) return;
    const keyed = new Map(posts.map((post) => [keyOf(post), { ...post, key: keyOf(post) }]));
    await sql.query(
      `INSERT INTO ${this.table} AS known (key, workspace, subject, task_id, role, part, chat, recipient, message, due_at, traceparent)
       SELECT key, workspace, subject, "taskId", role, part, chat, recipient, message, greatest("dueAt", now()), $2::text
       FROM json_to_recordset($1) AS post (key text, workspace text, subject text, "taskId" text,
         role text, part text, chat text, recipient text, message text, "dueAt" timestamptz)
       ON CONFLICT (key) DO UPDATE SET due_at = now(), traceparent = $2
         WHERE known.role = 'card' AND num_nonnulls(known.message, known.failure, known.due_at) = 0`,
      [JSON.stringify([...keyed.values()]), recordedTraceparent()],
    );
    this.onDue();
  }

  /** Also changes `post` itself. */
  async change(post: Post, changes: Partial<Pick<Post, keyof typeof CHANGEABLE>>): Promise<void> {
    const fields = Object.keys(changes) as (keyof typeof CHANGEABLE)[];
    await this.sql.query(
      `UPDATE ${this.table} SET ${fields.map((field, index) => `${CHANGEABLE[field]} = $${index + 2}`).join(', ')}
       WHERE key = $1`,
      [post.key, ...fields.map((field) => changes[field])],
    );
    Object.assign(post, changes);
  }

  /** Resolves to false if the post has another message: a replica that took over during the send got there first. */
  async place(
    post: Post,
    message: string,
    changes: Partial<Pick<Post, 'shown' | 'isOpen' | 'triedAt'>>,
  ): Promise<boolean> {
    const { shown, isOpen, triedAt } = { ...post, ...changes };
    const placed = await this.sql.query(
      `UPDATE ${this.table} SET message = $2, shown = $3, is_open = $4, tried_at = $5
       WHERE key = $1 AND coalesce(message, $2) = $2 RETURNING 1`,
      [post.key, message, shown, isOpen, triedAt],
    );
    if (placed.length > 0) Object.assign(post, changes, { message });
    return placed.length > 0;
  }

  /** `traceparents` has the trace of each subject's prompt, where they come from a batch of events. */
  prompt(subjects: string[], traceparents?: Record<string, string | undefined>): Promise<void> {
    const traces =
      traceparents ?? Object.fromEntries(subjects.map((subject) => [subject, recordedTraceparent()]));
    return this.promptWhere(
      'subject = ANY($1)',
      [subjects, JSON.stringify(traces)],
      ', traceparent = coalesce($2::jsonb ->> subject, traceparent)',
    );
  }

  promptCards({ subject, chat }: Post): Promise<void> {
    return this.promptWhere(`subject = $1 AND chat = $2 AND role = 'card'`, [subject, chat]);
  }

  promptQuestions(taskId: string): Promise<void> {
    return this.promptWhere(`task_id = $1 AND role = 'question'`, [taskId]);
  }

  promptOpen(): Promise<void> {
    return this.promptWhere('is_open', []);
  }

  /** Someone has used the chat, so it can be reached again. */
  retryIn(chat: string): Promise<void> {
    return this.promptWhere(
      'chat = $1 AND is_unreachable',
      [chat],
      ', failure = NULL, is_unreachable = false',
    );
  }

  async dueChats(): Promise<string[]> {
    const rows = await this.sql.query<Post>(`SELECT DISTINCT chat FROM ${this.table} WHERE due_at <= now()`);
    return rows.map(({ chat }) => chat);
  }

  due(chat: string, most: number): Promise<Post[]> {
    return this.where('chat = $1 AND due_at <= now() ORDER BY due_at, number LIMIT $2', [chat, most]);
  }

  /** It stays due if it was prompted again after `post` was read. */
  async finish({ key, prompts }: Post): Promise<void> {
    await this.sql.query(
      `UPDATE ${this.table} SET due_at = NULL, traceparent = NULL WHERE key = $1 AND prompts = $2`,
      [key, prompts],
    );
  }

  async putLast({ key }: Post): Promise<void> {
    await this.sql.query(`UPDATE ${this.table} SET due_at = now() WHERE key = $1`, [key]);
  }

  about(subject: string): Promise<Post[]> {
    return this.where('subject = $1 ORDER BY number', [subject]);
  }

  async at(chat: string, message: string): Promise<Post | undefined> {
    return (await this.where('chat = $1 AND message = $2 ORDER BY number LIMIT 1', [chat, message]))[0];
  }

  /** The newest card or open question of a task that has buttons, and was there at that time. */
  async latestOpen(chat: string, taskId: string, at: Date): Promise<Post | undefined> {
    const condition = `is_open AND chat = $1 AND task_id = $2 AND role <> 'thread' AND sent_at <= $3`;
    return (await this.where(`${condition} ORDER BY sent_at DESC LIMIT 1`, [chat, taskId, at]))[0];
  }

  /** What the chat may have shown at that time, although its send has had no answer. */
  unconfirmed(chat: string, at: Date): Promise<Post[]> {
    const condition = 'due_at IS NOT NULL AND tried_at IS NOT NULL AND shown IS NULL AND NOT is_open';
    return this.where(`chat = $1 AND sent_at <= $2 AND ${condition}`, [chat, at]);
  }

  /** Where the newest messages are, of all chats. */
  newest(limit: number): Promise<{ chat: string; message: string }[]> {
    return this.sql.query(
      `SELECT chat, message FROM ${this.table} WHERE message IS NOT NULL ORDER BY number DESC LIMIT $1`,
      [limit],
    );
  }

  private where(condition: string, values: unknown[]): Promise<Post[]> {
    return this.sql.query<Post>(`SELECT ${COLUMNS} FROM ${this.table} WHERE ${condition}`, values);
  }

  private async promptWhere(condition: string, values: unknown[], more = ''): Promise<void> {
    const rows = await this.sql.query(
      `UPDATE ${this.table} SET ${PROMPTED}${more} WHERE ${condition} RETURNING 1`,
      values,
    );
    if (rows.length > 0) this.onDue();
  }
}

import type { GateApi } from '@holdpoint/client/runner';

export type Remembered =
  /** What the user last asked for. */
  | 'prompt'
  /** A prompt that is not yet known to be the user's. */
  | 'unproven'
  /** The added folders, and how far they have been looked for. */
  | 'folders'
  /** The id of the last message that the model was given. */
  | 'message'
  /** The first call's folder. */
  | 'root'
  /** The counter-offers that the model may still take up. */
  | 'offers'
  /** The last plan was approved at the terminal, where its user also chose whether to see each edit. */
  | 'plan'
  /** The answers at the terminal that the server has yet to hear of. */
  | 'unreported'
  /** By a dialog's key, the id of its call and that call's folders. */
  | `call-${string}`
  /** By a call's id, the gate that its dialog is for. */
  | `gate-${string}`;

/** What one hook event leaves for the session's later ones. */
export interface SessionMemory {
  get(sessionId: string, what: Remembered): string | undefined;
  set(sessionId: string, what: Remembered, value: string): void;
  delete(sessionId: string, what: Remembered): void;
}

const PATIENCE_MS = 2000;
/** The session is known, and has been given no message yet. */
const NONE = '';

/** Hands a session the messages that people sent to its task. */
export class Inbox {
  constructor(
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
  ) {}

  /** What has arrived since the last time, in words for the model. On a failure it stays unread. */
  async take(sessionId: string, taskId: string): Promise<string[]> {
    try {
      const after = this.memory.get(sessionId, 'message') || undefined;
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const { items } = await this.api.listMessages(taskId, { from: 'person', after, limit: 500, signal });
      // A parallel call may have taken some while we asked.
      const latest = this.memory.get(sessionId, 'message');
      const unread = items.slice(items.findIndex(({ id }) => id === latest) + 1);
      const last = unread.at(-1);
      if (last) this.memory.set(sessionId, 'message', last.id);
      return unread.map(({ from, text }) => `Message from ${from.name}, through Holdpoint: ${text}`);
    } catch {
      return [];
    }
  }

  /** At a prompt. A session that was resumed from elsewhere has had its old messages, and must not obey them again. */
  async catchUp(sessionId: string, taskId: string | undefined): Promise<string[]> {
    const isKnown = this.memory.get(sessionId, 'message') !== undefined;
    const messages = taskId ? await this.take(sessionId, taskId) : [];
    if (isKnown) return messages;
    if (messages.length === 0) this.memory.set(sessionId, 'message', NONE);
    return [];
  }
}

import type { GateApi } from '@holdpoint/client/runner';
import type { Message } from '@holdpoint/contracts';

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
  /** By a dialog's key, the id of its call and that call's folders. By a call's prefix, its id. */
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

  /** What to send as `messagesAfter`. */
  cursor(sessionId: string): string {
    return this.memory.get(sessionId, 'message') ?? NONE;
  }

  /** Of the messages that followed `cursor`, those that are still unread, in words for the model. */
  open(sessionId: string, cursor: string, messages: Message[] = []): string[] {
    // A parallel call may have taken some while we asked, or all of them and more.
    const latest = this.cursor(sessionId);
    const taken = messages.findIndex(({ id }) => id === latest) + 1;
    const unread = taken > 0 || latest === cursor ? messages.slice(taken) : [];
    try {
      const last = unread.at(-1);
      if (last) this.memory.set(sessionId, 'message', last.id);
    } catch {
      // They stay unread, or they would be given again with every call.
      return [];
    }
    return unread.map(({ from, text }) => `Message from ${from.name}, through Holdpoint: ${text}`);
  }

  /** For an event that has no gate for them to ride on. On a failure they stay unread. */
  take(sessionId: string, taskId: string): Promise<string[]> {
    const [cursor, signal] = [this.cursor(sessionId), AbortSignal.timeout(PATIENCE_MS)];
    return this.api
      .listMessages(taskId, { from: 'person', after: cursor || undefined, limit: 500, signal })
      .then(
        ({ items }) => this.open(sessionId, cursor, items),
        () => [],
      );
  }

  /** At a prompt. A session that was resumed from elsewhere has had its old messages, and must not obey them again. */
  async catchUp(sessionId: string, taskId: string | undefined): Promise<string[]> {
    const isKnown = this.memory.get(sessionId, 'message') !== undefined;
    const messages = taskId ? await this.take(sessionId, taskId) : [];
    // With no task, as after a pruning, the last message is gone too.
    if (isKnown && taskId) return messages;
    if (messages.length === 0) this.memory.set(sessionId, 'message', NONE);
    return [];
  }
}

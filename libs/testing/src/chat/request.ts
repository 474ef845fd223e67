/** `send`, `edit` and `upload` change a chat, and `acknowledge` is the first answer to a tap. */
export type CallKind = 'send' | 'edit' | 'upload' | 'acknowledge' | 'other';

export interface FakeRequest {
  kind: CallKind;
  /** The platform's own name for it. */
  method: string;
  /** Set for every call about a chat, and for the acknowledgement of a tap in one. */
  chat?: string;
  body: unknown;
  /** From `performance.now()`. */
  atMs: number;
}

/** `prompt` is what the user last asked for, and `message` the id of the last message that Claude was given. */
export type Remembered = 'prompt' | 'message';

/** What one hook event leaves for the session's later ones. */
export interface SessionMemory {
  get(sessionId: string, what: Remembered): string | undefined;
  set(sessionId: string, what: Remembered, value: string): void;
  delete(sessionId: string, what: Remembered): void;
}

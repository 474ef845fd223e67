export type FaultKind =
  /** A key, checkpoint, receipt or export that is not in its format. */
  | 'unreadable'
  | 'wrong_key'
  | 'bad_signature'
  | 'changed'
  | 'removed'
  | 'repeated'
  | 'out_of_order'
  | 'cut'
  | 'rewritten'
  /** Events that a kept checkpoint covers are gone, and the log says that a restore is why. */
  | 'restored'
  | 'unexplained_tombstone'
  | 'broken_promise';

/** Why something does not verify. The message may quote a name from the file, so escape it before showing it. */
export class Fault extends Error {
  override readonly name = 'Fault';

  constructor(
    readonly kind: FaultKind,
    message: string,
    /** Null where the evidence does not point at one event. */
    readonly position: number | null = null,
  ) {
    super(message);
  }
}

/** Of each list in a report. */
export const MOST_LISTED = 20;

export const MALFORMED = 'has an event that lacks the fields of its type';

export const breachAt = ({ position }: { position: string }, message: string) =>
  new Fault('broken_promise', message, Number(position));

/** `what` ends a sentence that starts with the event's gate. */
export const brokenPromise = (event: { subject: string; position: string }, what: string) =>
  breachAt(event, `At position ${event.position}, gate ${event.subject.slice(0, 64)} ${what}.`);

import type { EventStream } from '@holdpoint/bus';
import { ProblemError } from '@holdpoint/contracts';

/**
 * An event's exact text, or undefined if it has been erased. It is read from the stream for each attempt, so this
 * service keeps no copy that an erasure could miss. Rejects while a stream that was lost is being filled again.
 */
export async function eventText(
  stream: EventStream,
  position: number,
  id: string,
): Promise<string | undefined> {
  let text = await stream.bodyAt(position);
  if (text === undefined) {
    if ((await stream.lastPosition({ readOnly: true })) < position)
      throw new ProblemError(
        'unavailable',
        'The broker is still catching up with the log. Try again shortly.',
      );
    // It may have arrived between the two reads.
    text = await stream.bodyAt(position);
  }
  // A tombstone has no id, and after a restore another event may have this position.
  return text !== undefined && (JSON.parse(text) as { id?: string }).id === id ? text : undefined;
}

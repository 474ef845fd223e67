import type { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';

/**
 * An event's exact text, or undefined if it has been erased or pruned. It is read for each attempt, so this service
 * keeps no copy that an erasure could miss: from the stream, or from the log where the stream lacks it.
 */
export async function eventText(
  bus: Bus,
  workspace: string,
  position: number,
  id: string,
): Promise<string | undefined> {
  const copy = await bus.eventStream(workspace).bodyAt(position);
  // A tombstone has no id, and after a restore another event may have this position.
  if (copy !== undefined) return (JSON.parse(copy) as { id?: string }).id === id ? copy : undefined;
  for (let text = ''; ;) {
    const piece = await bus.request(COMMANDS.readEvent, { workspace, position, id, offset: text.length });
    if (!piece) return undefined;
    text += piece.text;
    if (piece.isLast) return text;
  }
}

import { COMMANDS, type Payloads, type Reply } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readLog } from '@holdpoint/event-log';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';

/** In characters. Escaped, they fit a broker's default limit. */
const PIECE_LENGTH = 256 * 1024;

@Controller()
export class OldEventsController {
  constructor(private readonly database: Database) {}

  /** By its id too: after a restore another event may have the position, and the asker must have seen this one. */
  @MessagePattern(COMMANDS.readEvent.subject)
  async read(@Payload() { workspace, position, id, offset }: Payloads['readEvent']): Reply<'readEvent'> {
    const range = { after: position - 1, before: position + 1, limit: 1 };
    const [event] = await readLog(this.database, workspace, range);
    if (!event || (JSON.parse(event.body) as { id?: string }).id !== id) return null;
    const end = offset + PIECE_LENGTH;
    return { text: event.body.slice(offset, end), isLast: end >= event.body.length };
  }
}

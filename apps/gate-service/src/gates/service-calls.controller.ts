import { COMMANDS, type Payloads, type Reply } from '@holdpoint/contracts';
import { gateView, nextDue } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { notFound } from '../directory';
import { forEachGate } from './each-gate';
import { GateReader } from './gate-reader';

/** What the other services ask of gate-service. The bus is the trust boundary, so there is no token here. */
@Controller()
export class ServiceCallsController {
  constructor(private readonly reader: GateReader) {}

  @MessagePattern(COMMANDS.readGate.subject)
  async readGate(@Payload() { workspace, gateId }: Payloads['readGate']): Reply<'readGate'> {
    const { gate } = await this.reader.read(workspace, gateId);
    if (!gate) throw notFound('gate');
    return gateView(gate);
  }

  @MessagePattern(COMMANDS.settleDue.subject)
  async settleDue(@Payload() { workspace, gateIds }: Payloads['settleDue']): Reply<'settleDue'> {
    const timerOf = async (gateId: string) => {
      const gate = await this.reader.findDue(workspace, gateId);
      return { workspace, gateId, version: gate?.version ?? 0, dueAt: (gate && nextDue(gate)?.at) ?? null };
    };
    return { timers: await forEachGate(gateIds, timerOf) };
  }

  @MessagePattern(COMMANDS.listTimers.subject)
  async listTimers(@Payload() { cursor }: Payloads['listTimers']): Reply<'listTimers'> {
    const { items, nextCursor } = await this.reader.pageOfOpen('due', cursor);
    return { timers: items, nextCursor };
  }
}

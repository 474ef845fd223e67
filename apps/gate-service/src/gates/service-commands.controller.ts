import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { gateView, nextDue } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { notFound } from '../access/caller';
import type { Reply, Request } from '../bus-types';
import { forEachGate } from '../store/each-gate';
import { pageOfOpenGates } from '../store/gate-table';
import { Store } from '../store/store';
import { gateAfter, orThrow } from './answer';
import { GateReader } from './gate-reader';

/** What the other services ask of gate-service. The bus is the trust boundary, so there is no token here. */
@Controller()
export class ServiceCommandsController {
  constructor(
    private readonly store: Store,
    private readonly reader: GateReader,
    private readonly bus: Bus,
  ) {}

  @MessagePattern(COMMANDS.readGate.subject)
  async readGate(@Payload() { workspace, gateId }: Request<'readGate'>): Reply<'readGate'> {
    const { gate } = await this.reader.read(workspace, gateId);
    if (!gate) throw notFound('gate');
    return gateView(gate);
  }

  @MessagePattern(COMMANDS.settleDue.subject)
  async settleDue(@Payload() { workspace, gateIds }: Request<'settleDue'>): Reply<'settleDue'> {
    const timerOf = async (gateId: string) => {
      const gate = await this.reader.findDue(workspace, gateId);
      return { workspace, gateId, version: gate?.version ?? 0, dueAt: (gate && nextDue(gate)?.at) ?? null };
    };
    return { timers: await forEachGate(gateIds, timerOf) };
  }

  @MessagePattern(COMMANDS.listTimers.subject)
  async listTimers(@Payload() { cursor }: Request<'listTimers'>): Reply<'listTimers'> {
    const { items, nextCursor } = await pageOfOpenGates(this.store.database, 'due', cursor);
    return { timers: items, nextCursor };
  }

  @MessagePattern(COMMANDS.recordReview.subject)
  async recordReview(
    @Payload() { workspace, gateId, review }: Request<'recordReview'>,
  ): Reply<'recordReview'> {
    const patterns = await this.store.directory(workspace).patterns();
    const { value } = await this.bus.request(COMMANDS.mask, { value: review.reason, patterns });
    const answer = await this.store.commit(workspace, { gates: [gateId] }, async (batch) => {
      const gate = await batch.gate(gateId);
      if (!gate) return notFound('gate');
      const decided = await batch.run(gate.task.id, {
        type: 'review',
        gateId,
        review: { ...review, reason: value as string },
      });
      return gateAfter(batch, gateId, decided);
    });
    return orThrow(answer);
  }
}

import { Bus } from '@holdpoint/bus';
import { COMMANDS, type ReplyOf, type RequestOf } from '@holdpoint/contracts';
import { gateView, nextDue } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { notFound } from '../access/caller';
import { Store } from '../store/store';
import { gateAfter, orThrow } from './answer';
import { GateReader } from './gate-reader';

type Request<Name extends keyof typeof COMMANDS> = RequestOf<(typeof COMMANDS)[Name]>;
type Reply<Name extends keyof typeof COMMANDS> = Promise<ReplyOf<(typeof COMMANDS)[Name]>>;

const TIMERS_AT_ONCE = 2000;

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
      const { gate } = await this.reader.read(workspace, gateId);
      return { workspace, gateId, version: gate?.version ?? 0, dueAt: (gate && nextDue(gate)?.at) ?? null };
    };
    return { timers: await Promise.all(gateIds.map(timerOf)) };
  }

  @MessagePattern(COMMANDS.listTimers.subject)
  async listTimers(@Payload() { cursor }: Request<'listTimers'>): Reply<'listTimers'> {
    const [workspace, position] = cursor?.split('/') ?? ['', '0'];
    const rows = await this.store.database.query<{
      workspace: string;
      position: string;
      id: string;
      version: number;
      due_at: Date;
    }>(
      `SELECT workspace, position, id, version, due_at FROM gate.gates
       WHERE is_open AND due_at IS NOT NULL AND (workspace, position) > ($1, $2)
       ORDER BY workspace, position LIMIT ${TIMERS_AT_ONCE}`,
      [workspace, position],
    );
    const last = rows[TIMERS_AT_ONCE - 1];
    return {
      timers: rows.map(({ workspace, id, version, due_at }) => ({
        workspace,
        gateId: id,
        version,
        dueAt: due_at.toISOString(),
      })),
      nextCursor: last ? `${last.workspace}/${last.position}` : null,
    };
  }

  @MessagePattern(COMMANDS.recordReview.subject)
  async recordReview(
    @Payload() { workspace, gateId, review }: Request<'recordReview'>,
  ): Reply<'recordReview'> {
    const { patterns = [] } = (await this.store.directory(workspace).find('masking', 'masking')) ?? {};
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

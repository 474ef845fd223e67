import { gateView } from '@holdpoint/gate';
import { Controller, Inject } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { notFound } from '../directory';
import {
  cardsStream,
  expecting,
  gateIn,
  GateQueries,
  GateReader,
  isSameCard,
  readDeliveries,
} from '../gates';
import { Images } from '../images';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store';
import { Audiences } from './audiences';
import { type ChatReply, type ChatRequest, FromNotifiers } from './from-notifiers';

// As base64 it still fits a broker's default limit of 1 MiB.
const CHUNK_BYTES = 512 * 1024;
const LOOPBACK = /^(localhost|.+\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

/** What a notifier needs to keep a card equal to its gate. */
@Controller()
export class CardsController {
  constructor(
    private readonly store: Store,
    private readonly reader: GateReader,
    private readonly queries: GateQueries,
    private readonly audiences: Audiences,
    private readonly images: Images,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @FromNotifiers('readCardFacts')
  async facts(
    @Payload() { workspace, gateId, platform }: ChatRequest<'readCardFacts'>,
  ): ChatReply<'readCardFacts'> {
    const { gate: state } = await this.reader.read(workspace, gateId);
    const task = state && (await this.reader.task(workspace, state.task.id));
    if (!task) throw notFound('gate');
    const gate = (await this.queries.withWhereabouts(workspace, [gateView(state)]))[0]!;
    const source = await this.audiences.sourceOf(workspace, state);
    const { approvers, escalate, escalatedAt } = gate.approval;
    // Where anyone may decide there is no list for an escalation to join, but its people must still hear of it.
    const escalatedTo = !approvers && escalatedAt && escalate ? escalate.to : [];
    const base = this.settings.HOLDPOINT_PUBLIC_URL;
    return {
      gate: { ...gate, deliveries: gate.deliveries?.filter((each) => each.platform === platform) },
      ...(await this.audiences.of(workspace, platform, task, [...(approvers ?? []), ...escalatedTo], gate)),
      url:
        base && !LOOPBACK.test(new URL(base).hostname) ? `${base}/tasks/${task.id}/gates/${gate.id}` : null,
      // The receipt shows this gate, so it goes only to those who may see this gate's agent.
      source: source ? await this.audiences.of(workspace, platform, source, [], undefined, gate.agent) : null,
    };
  }

  @FromNotifiers('readAudience')
  async audience(
    @Payload() { workspace, taskId, platform }: ChatRequest<'readAudience'>,
  ): ChatReply<'readAudience'> {
    const task = await this.reader.task(workspace, taskId);
    if (!task) throw notFound('task');
    return this.audiences.of(workspace, platform, task, []);
  }

  @FromNotifiers('listPending')
  async pending(@Payload() { cursor, among }: ChatRequest<'listPending'>): ChatReply<'listPending'> {
    if (among)
      return { gates: await this.reader.pendingAmong(among.workspace, among.gateIds), nextCursor: null };
    const { items, nextCursor } = await this.reader.pageOfOpen('pending', cursor);
    return { gates: items.map(({ workspace, gateId }) => ({ workspace, gateId })), nextCursor };
  }

  @FromNotifiers('readImage')
  async image(
    @Payload() { workspace, gateId, imageId, offset }: ChatRequest<'readImage'>,
  ): ChatReply<'readImage'> {
    const { gate } = await this.reader.read(workspace, gateId);
    const image = gate && (await this.images.of(workspace, gate)).find(({ id }) => id === imageId);
    const part =
      image && (await this.images.read(workspace, image.id, Math.min(offset, image.bytes), CHUNK_BYTES));
    if (!part) throw notFound('image');
    return { type: image.type, bytes: image.bytes, chunk: part.data.toString('base64') };
  }

  @FromNotifiers('reportDelivery')
  report(
    @Payload() { workspace, gateId, delivery }: ChatRequest<'reportDelivery'>,
  ): ChatReply<'reportDelivery'> {
    return this.store.commit(workspace, expecting({ gates: [gateId] }), async (unit) => {
      const gate = await gateIn(unit, gateId);
      if (!gate) throw notFound('gate');
      await unit.flush();
      const last = (await readDeliveries(unit.sql, workspace, [gateId]))
        .get(gateId)
        ?.find((each) => isSameCard(each, delivery));
      if (last?.status === delivery.status && last.detail === delivery.detail) return {};
      const { agent, task } = gate;
      const data = { agent, task: { id: task.id }, delivery: { ...delivery, at: unit.now } };
      await unit.record('holdpoint.card.reported.v1', gateId, data, cardsStream(gateId), {
        agent,
        task: task.id,
      });
      return {};
    });
  }
}

import { type Audience, type Gate } from '@holdpoint/contracts';
import { gateView, isKnownAs, mayApproveFor, type TaskState, taskView } from '@holdpoint/gate';
import { Controller, Inject } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { canSee, notFound } from '../access/caller';
import { GateQueries } from '../gates/gate-queries';
import { GateReader } from '../gates/gate-reader';
import { imagesOf, readImage } from '../images/image-table';
import { SETTINGS, type Settings } from '../settings';
import { pageOfOpenGates } from '../store/gate-table';
import { cardsStream, escaped, taskIdOf } from '../store/ids';
import { Store } from '../store/store';
import { parseTask, readTasks } from '../store/task-table';
import { isSameCard, readDeliveries } from './deliveries';
import { FromNotifiers, type Reply, type Request } from './from-notifiers';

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
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @FromNotifiers('readCardFacts')
  async facts(@Payload() { workspace, gateId, platform }: Request<'readCardFacts'>): Reply<'readCardFacts'> {
    const { gate: state } = await this.reader.read(workspace, gateId);
    const task = state && (await this.task(workspace, [state.task.id]));
    if (!task) throw notFound('gate');
    const gate = (await this.queries.withWhereabouts(workspace, [gateView(state)]))[0]!;
    const source = await this.sourceOf(workspace, gate);
    const { approvers, escalate, escalatedAt } = gate.approval;
    // Where anyone may decide there is no list for an escalation to join, but its people must still hear of it.
    const escalatedTo = !approvers && escalatedAt && escalate ? escalate.to : [];
    const base = this.settings.HOLDPOINT_PUBLIC_URL;
    return {
      gate: { ...gate, deliveries: gate.deliveries?.filter((each) => each.platform === platform) },
      ...(await this.audienceOf(
        workspace,
        platform,
        task,
        [...(approvers ?? []), ...escalatedTo],
        gate.stuck !== null,
      )),
      url:
        base && !LOOPBACK.test(new URL(base).hostname) ? `${base}/tasks/${task.id}/gates/${gate.id}` : null,
      // The receipt shows this gate, so it goes only to those who may see this gate's agent.
      source: source ? await this.audienceOf(workspace, platform, source, [], false, gate.agent) : null,
    };
  }

  @FromNotifiers('readAudience')
  async audience(@Payload() { workspace, taskId, platform }: Request<'readAudience'>): Reply<'readAudience'> {
    const task = await this.task(workspace, [taskId]);
    if (!task) throw notFound('task');
    return this.audienceOf(workspace, platform, task, []);
  }

  @FromNotifiers('listPending')
  async pending(@Payload() { cursor }: Request<'listPending'>): Reply<'listPending'> {
    const { items, nextCursor } = await pageOfOpenGates(this.store.database, 'pending', cursor);
    return { gates: items.map(({ workspace, gateId }) => ({ workspace, gateId })), nextCursor };
  }

  @FromNotifiers('readImage')
  async image(@Payload() { workspace, gateId, imageId, offset }: Request<'readImage'>): Reply<'readImage'> {
    const { database } = this.store;
    const { gate } = await this.reader.read(workspace, gateId);
    const image = gate && (await imagesOf(database, workspace, gate)).find(({ id }) => id === imageId);
    const part =
      image && (await readImage(database, workspace, image.id, Math.min(offset, image.bytes), CHUNK_BYTES));
    if (!part) throw notFound('image');
    return { type: image.type, bytes: image.bytes, chunk: part.data.toString('base64') };
  }

  @FromNotifiers('reportDelivery')
  report(@Payload() { workspace, gateId, delivery }: Request<'reportDelivery'>): Reply<'reportDelivery'> {
    return this.store.commit(workspace, { gates: [gateId] }, async (batch) => {
      const gate = await batch.gate(gateId);
      if (!gate) throw notFound('gate');
      await batch.flush();
      const last = (await readDeliveries(batch.sql, workspace, [gateId]))
        .get(gateId)
        ?.find((each) => isSameCard(each, delivery));
      if (last?.status === delivery.status && last.detail === delivery.detail) return {};
      const { agent, task } = gate;
      const data = { agent, task: { id: task.id }, delivery: { ...delivery, at: batch.now } };
      await batch.record('holdpoint.card.reported.v1', gateId, data, cardsStream(gateId), {
        agent,
        task: task.id,
      });
      return {};
    });
  }

  private async audienceOf(
    workspace: string,
    platform: string,
    task: TaskState,
    approvers: string[],
    isStuck = false,
    agent = task.agent,
  ): Promise<Audience> {
    const directory = this.store.directory(workspace);
    const roster = await directory.roster();
    const admins = roster.people.flatMap(({ name, roles }) => (roles.includes('admin') ? name : []));
    const members = roster.groups.flatMap((group) => (approvers.includes(group.name) ? group.members : []));
    const called = (owner: string | undefined, among = roster.people) =>
      among.find((person) => owner !== undefined && isKnownAs(person, owner));
    const inCharge = (owner: string | undefined) => {
      const person = called(owner);
      return person && mayApproveFor(person, task.agent) ? [person.name] : undefined;
    };
    // Where the owner has left, or may no longer decide, someone else must hear of it. One who is nobody known is an
    // application's user, whom that application tells.
    const owner = called(task.owner) ?? called(task.owner, roster.removed);
    const standIns =
      !owner || inCharge(owner.name)
        ? []
        : (inCharge((await directory.find('agent', task.agent))?.owner) ?? admins);
    const names = [owner?.name, ...standIns, ...approvers, ...members, ...(isStuck ? admins : [])];
    const people = roster.people.filter((person) => names.includes(person.name) && canSee(person, agent));
    const links = (await directory.all('chat-link')).filter(
      ({ account, person }) => account.platform === platform && people.some(({ name }) => name === person),
    );
    return { task: taskView(task), links };
  }

  /** `fromTask` may be the source's key or its id. */
  private async sourceOf(workspace: string, { delegation }: Gate): Promise<TaskState | undefined> {
    if (!delegation?.fromTask) return undefined;
    const { fromAgent, fromTask } = delegation;
    const byKey = taskIdOf(await this.store.directory(workspace).idSalt(), fromAgent, fromTask);
    const task = await this.task(workspace, [byKey, escaped(fromTask)]);
    return task?.agent === fromAgent ? task : undefined;
  }

  private async task(workspace: string, ids: string[]): Promise<TaskState | undefined> {
    const [row] = await readTasks(this.store.database, workspace, ids);
    return row && parseTask(row).state;
  }
}

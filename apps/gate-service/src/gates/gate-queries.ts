import type { Gate, GateQuery, GateTrace, LoggedEvent, Page, PageQuery, Verdict } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { PAGE_BYTES } from '@holdpoint/event-log';
import {
  coveredBy,
  type GateState,
  gateView,
  nextDue,
  seatOf,
  whyBarred,
  whyNoLastingGrant,
} from '@holdpoint/gate';
import { Inject, Injectable } from '@nestjs/common';
import { type Caller, originOf } from '../callers';
import { Changes } from '../changes';
import { Directory, notFound } from '../directory';
import { Search } from '../search';
import { SETTINGS, type Settings } from '../settings';
import { Conditions, pageOf, timeline } from '../store';
import { readDeliveries } from './deliveries';
import { FreshGates } from './fresh-gates';
import { GateReader } from './gate-reader';
import { cardsStream, formsOfKey, gateStream, HAS_KEY } from './ids';
import { Presence } from './presence';
import { mayRead, onlyReadable, sees } from './readers';
import { Reindexer } from './reindexer';
import { parseTask, readTasks } from './task-table';
import { readTrace } from './trace';
import { asksOfVerdicts, filterByVerdict } from './verdict-filter';

const isPending = ({ status }: GateState) => status === 'pending';

@Injectable()
export class GateQueries {
  constructor(
    private readonly database: Database,
    private readonly reader: GateReader,
    private readonly changes: Changes,
    private readonly fresh: FreshGates,
    private readonly presence: Presence,
    private readonly reindexer: Reindexer,
    private readonly search: Search,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async visible(caller: Caller, id: string, isShown = sees): Promise<{ gate: GateState; now: string }> {
    const { gate, now } = await this.reader.read(caller.workspace, id);
    if (!gate || !isShown(caller, gate)) throw notFound('gate');
    return { gate, now };
  }

  /** The gate as soon as it is not pending, or after `seconds`. Its own agent's read renews its lease. */
  async get(caller: Caller, id: string, seconds = 0, signal?: AbortSignal): Promise<Gate> {
    return this.show(caller, await this.waitWhile(isPending, caller, id, seconds, signal, mayRead));
  }

  async show(caller: Caller, state: GateState): Promise<Gate> {
    // A runner that has its answer is in a hurry, and has no use for the rest.
    const isAnswer = caller.type === 'agent' && !isPending(state);
    return isAnswer ? gateView(state) : (await this.asSeenBy(caller, [gateView(state)]))[0]!;
  }

  /** `goesOn` holds only of pending gates. */
  waitWhile(
    goesOn: (gate: GateState) => boolean,
    caller: Caller,
    id: string,
    seconds: number,
    signal?: AbortSignal,
    isShown = sees,
  ): Promise<GateState> {
    const { workspace } = caller;
    let leave: (() => void) | undefined;
    let mayBeFresh = seconds > 0;
    return this.changes
      .watching(workspace, id, signal, (watch) =>
        watch.until(seconds, async () => {
          const settled = watch.state as GateState | undefined;
          if (settled && sees(caller, settled)) return { value: settled, isDone: true };
          const fresh = mayBeFresh ? this.fresh.take(workspace, id) : undefined;
          mayBeFresh = false;
          const { gate, now } =
            fresh && sees(caller, fresh.gate) ? fresh : await this.visible(caller, id, isShown);
          if (!goesOn(gate)) return { value: gate, isDone: true };
          if (isRunnerOf(caller, gate)) leave ??= this.presence.arrive(workspace, id, seconds);
          const due = nextDue(gate);
          return {
            value: gate,
            isDone: false,
            dueInMs: due ? Date.parse(due.at) - Date.parse(now) : undefined,
          };
        }),
      )
      .finally(() => leave?.());
  }

  /** `where` may narrow it further. */
  async list(
    caller: Caller,
    query: GateQuery,
    where = new Conditions().and('workspace = ?', caller.workspace),
  ): Promise<Page<Gate>> {
    const { workspace } = caller;
    await this.reader.settleOverdue(workspace);
    if (query.stuck || asksOfVerdicts(query)) await this.reindexer.catchUp(workspace);
    onlyReadable(where, caller, query);
    where
      .and('kind = ?', query.kind)
      .and('agent = ?', query.agent)
      .and('task = ?', query.taskId)
      .and(
        `task IN (SELECT id FROM gate.tasks WHERE workspace = $1 AND ${HAS_KEY})`,
        formsOfKey(caller, query.taskKey),
      )
      .and('call_id = ?', query.callId)
      .and('labels @> ?', query.label)
      .and('is_open AND is_stuck = ?', query.stuck)
      .andTime('requested_at >=', query.since)
      .andTime('requested_at <=', query.until)
      .idStartsWith(query.idPrefix);
    if (asksOfVerdicts(query)) await filterByVerdict(this.database, workspace, where, query);
    const { items, nextCursor } = await this.page(workspace, where, query);
    return {
      items: await this.asSeenBy(
        caller,
        items.filter((gate) => mayRead(caller, gate)),
      ),
      nextCursor,
    };
  }

  /** Newest first, whoever may read them. */
  async page(
    workspace: string,
    where: Conditions,
    query: PageQuery & Pick<GateQuery, 'status' | 'q'>,
  ): Promise<Page<Gate>> {
    where
      .and('position < ?', query.cursor)
      .and(query.status === 'pending' ? 'is_open AND status = ?' : 'status = ?', query.status);
    const rows = await this.search.newest<{ id: string; position: string; bytes: number }>(
      workspace,
      { table: 'gates', columns: 'id, position, bytes', where, limit: query.limit + 1 },
      query.q,
    );

    const { items, nextCursor } = pageOf(rows, countThatFits(rows, query.limit), ({ id }) =>
      this.reader.find(workspace, id),
    );
    // One may have settled, or been erased, between the two reads.
    const gates = (await Promise.all(items)).flatMap((gate) =>
      gate && gate.status === (query.status ?? gate.status) ? [gateView(gate)] : [],
    );
    return { items: gates, nextCursor };
  }

  async events(caller: Caller, id: string, query: PageQuery): Promise<Page<LoggedEvent>> {
    await this.visible(caller, id);
    return timeline(this.database, caller.workspace, { streams: [gateStream(id), cardsStream(id)] }, query);
  }

  async trace(caller: Caller, id: string): Promise<GateTrace> {
    await this.visible(caller, id);
    return readTrace(this.database, caller.workspace, id, this.settings.HOLDPOINT_TRACE_URL);
  }

  /** A person is also told which verdicts they may give. */
  private async asSeenBy(caller: Caller, bare: Gate[]): Promise<Gate[]> {
    const gates = await this.withWhereabouts(caller.workspace, bare);
    // Where people's cards are is no business of a coordinator's.
    if (caller.type === 'agent')
      return gates.map((gate, index) => (isRunnerOf(caller, gate) ? gate : bare[index]!));
    const directory = new Directory(this.database, caller.workspace);
    const mayCover =
      caller.covers && gates.some(({ status, approval }) => status === 'pending' && approval.approvers);
    const covering = mayCover ? coveredBy(await directory.roster(), caller.name, await directory.now()) : [];
    const voter = { ...caller, ...originOf(caller), covering };
    const mayLast = ({ status, grantOffer }: Gate) =>
      status === 'pending' && grantOffer?.type === 'tool' && grantOffer.lasting;
    const names = gates.filter(mayLast).map(({ agent }) => agent);
    const agents = names.length > 0 ? await directory.all('agent', names) : [];
    return gates.map((gate) => {
      if (gate.status !== 'pending') return gate;
      const why = (verdict: Verdict) => whyBarred(gate, gate.owner!, voter, verdict);
      const agent = mayLast(gate) ? agents.find(({ name }) => name === gate.agent) : undefined;
      const lasting = agent && (why('approve') ?? whyNoLastingGrant(caller, agent.owner));
      const coverFor = seatOf(gate, gate.owner!, voter)?.name;
      return { ...gate, barred: { approve: why('approve'), reject: why('reject'), lasting, coverFor } };
    });
  }

  /** Adds what is kept beside a gate's own events: where its cards are, and when its runner was last seen. */
  async withWhereabouts(workspace: string, gates: Gate[]): Promise<Gate[]> {
    if (gates.length === 0) return gates;
    const ownerless = gates.flatMap(({ owner, task }) => (owner === null ? task.id : []));
    const [tasks, seen, deliveries] = await Promise.all([
      ownerless.length > 0 ? readTasks(this.database, workspace, ownerless) : [],
      this.presence.addTo(workspace, gates),
      readDeliveries(
        this.database,
        workspace,
        gates.map(({ id }) => id),
      ),
    ]);
    const owners = new Map(tasks.map((row) => [row.id, parseTask(row).state.owner]));
    return seen.map((gate) => ({
      ...gate,
      owner: gate.owner ?? owners.get(gate.task.id)!,
      deliveries: deliveries.get(gate.id),
    }));
  }
}

const isRunnerOf = ({ type, name }: Caller, { agent }: Gate) => type === 'agent' && name === agent;

function countThatFits(rows: readonly { bytes: number }[], limit: number): number {
  let count = 0;
  for (let bytes = 0; count < limit && bytes < PAGE_BYTES; count++) bytes += rows[count]?.bytes ?? 0;
  return count;
}

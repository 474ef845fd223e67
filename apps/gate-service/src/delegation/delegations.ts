import type { CoordinatedQuery, DelegationQuery, DelegationReceipt, Gate, Page } from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { type Caller, visibleAgents } from '../callers';
import { Changes } from '../changes';
import { GateQueries, GateReader, Reindexer, taskIdOf, workFor } from '../gates';
import { Conditions } from '../store';
import { receiptOf } from './receipt';

/** No sweep stands behind a coordinator's wake. */
const LOOK_AGAIN_MS = 5000;

/** `fromTask` may be the source's key or its id. The index has the id where the key had to be masked. */
const delegatedFrom = (where: Conditions, agent: string, task: { id: string; key: string }) =>
  where.and('from_agent = ?', agent).and('from_task = ANY(?)', [task.id, task.key]);

@Injectable()
export class Delegations {
  constructor(
    private readonly gates: GateQueries,
    private readonly reader: GateReader,
    private readonly reindexer: Reindexer,
    private readonly changes: Changes,
  ) {}

  waitingFor(caller: Caller, query: CoordinatedQuery, signal: AbortSignal): Promise<Page<Gate>> {
    const { workspace, name, idSalt } = caller;
    const { fromTask: key, wait = 0, ...rest } = query;
    const look = async () => {
      const where = new Conditions().and('workspace = ?', workspace).and('coordinator = ?', name);
      if (key !== undefined) delegatedFrom(where, name, { id: taskIdOf(idSalt, name, key), key });
      const page = await this.gates.list(caller, { ...rest, status: 'pending' }, where);
      return {
        value: page,
        isDone: page.items.length > 0 || page.nextCursor !== null,
        dueInMs: LOOK_AGAIN_MS,
      };
    };
    return this.changes.watching(workspace, workFor(name), signal, (watch) => watch.until(wait, look));
  }

  /** The source agent gets every receipt. A person gets those of the agents that they may see, as in chat. */
  async receipts(caller: Caller, taskId: string, query: DelegationQuery): Promise<Page<DelegationReceipt>> {
    const { workspace } = caller;
    const task = await this.reader.visibleTask(caller, taskId);
    await Promise.all([this.reader.settleOverdue(workspace), this.reindexer.catchUp(workspace)]);
    const isSource = caller.type === 'agent';
    const where = new Conditions()
      .and('workspace = ?', workspace)
      .and('agent = ANY(?)', isSource ? undefined : visibleAgents(caller));
    const { items, nextCursor } = await this.gates.page(
      workspace,
      delegatedFrom(where, task.agent, task),
      query,
    );
    const gates = await this.gates.withWhereabouts(workspace, items);
    return { items: gates.map((gate) => receiptOf(gate, { withNames: !isSource })), nextCursor };
  }
}

import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Authority, type Caller, originOf } from '../callers';
import { Directories } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { randomId, Store } from '../store';
import { assertFilterFits } from './filter';

// For the commands that wait on the outside world, which notifier-webhook gives ten seconds.
export const PATIENTLY = { timeoutMs: 12_000 };

/**
 * notifier-webhook keeps the endpoints. One is logged before it is added and after it is removed, so whatever
 * fails in between, no event goes to a place that the log does not name.
 */
@Controller()
export class WebhooksController {
  constructor(
    private readonly store: Store,
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly bus: Bus,
  ) {}

  @Route('addWebhook')
  async add(@Input() { caller, body }: Call<'addWebhook'>): Answered<'addWebhook'> {
    const { workspace } = caller;
    const { url, agents = null, types = null } = body;
    await assertFilterFits(this.directories.of(workspace), body);
    const { origin } = await this.bus.request(COMMANDS.checkWebhook, { workspace, url }, PATIENTLY);
    const id = randomId();
    const afterPosition = await this.authority.commit(caller, async (unit) => {
      await unit.record('holdpoint.webhook.added.v1', id, { ...originOf(caller), origin, agents, types });
      return unit.position;
    });
    return this.bus.request(COMMANDS.addWebhook, { workspace, id, url, agents, types, afterPosition });
  }

  @Route('listWebhooks')
  list(@Input() { caller, query }: Call<'listWebhooks'>): Answered<'listWebhooks'> {
    return this.bus.request(COMMANDS.listWebhooks, { workspace: caller.workspace, ...query });
  }

  @Route('removeWebhook')
  async remove(@Input() { caller, params }: Call<'removeWebhook'>): Answered<'removeWebhook'> {
    const { workspace } = caller;
    await this.confirm(caller);
    const { origin } = await this.bus.request(COMMANDS.removeWebhook, { workspace, ...params });
    // It has happened, so it is logged whatever has become of the caller.
    await this.store.commit(workspace, (unit) =>
      unit.record('holdpoint.webhook.removed.v1', params.id, { ...originOf(caller), origin }),
    );
  }

  @Route('pingWebhook')
  async ping(@Input() { caller, params }: Call<'pingWebhook'>): Answered<'pingWebhook'> {
    await this.confirm(caller);
    return this.bus.request(COMMANDS.pingWebhook, { workspace: caller.workspace, ...params }, PATIENTLY);
  }

  @Route('listWebhookDeliveries')
  deliveries(
    @Input() { caller, params, query }: Call<'listWebhookDeliveries'>,
  ): Answered<'listWebhookDeliveries'> {
    const { workspace } = caller;
    return this.bus.request(COMMANDS.listWebhookDeliveries, { workspace, ...params, ...query });
  }

  @Route('redeliverWebhook')
  async redeliver(@Input() { caller, params }: Call<'redeliverWebhook'>): Answered<'redeliverWebhook'> {
    await this.confirm(caller);
    return this.bus.request(COMMANDS.redeliverWebhook, { workspace: caller.workspace, ...params });
  }

  /** For what another service carries out, which no commit of ours would judge. */
  private confirm(caller: Caller): Promise<void> {
    return this.authority.commit(caller, () => Promise.resolve());
  }
}

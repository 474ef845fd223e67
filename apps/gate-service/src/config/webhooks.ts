import { Bus } from '@holdpoint/bus';
import {
  COMMANDS,
  LIMITS,
  type NewWebhook,
  ProblemError,
  type Webhook,
  WEBHOOK_EVENTS,
  type WebhookEvent,
} from '@holdpoint/contracts';
import { Database, type Sql } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { directoryIn } from '../directory';
import { OWN_STREAM } from '../store';
import { assertFilterFits, PATIENTLY } from '../webhooks';
import { type Applying, at } from './applying';
import { filterOf, hiddenUrl, planWebhooks, type WebhookPlan } from './webhook-plan';

// One run logs at most two for each webhook, and the next catches up before it logs any.
const EVENTS_TO_CATCH_UP = 10 * LIMITS.webhooks;

export interface Staged extends WebhookPlan {
  /** The position of the last event about a webhook that the plan took into account. */
  asOf: string | undefined;
  /** By the id of each new webhook. */
  secrets: Map<string, string>;
}

/**
 * notifier-webhook keeps the endpoints, and yet one commit decides. A new endpoint is staged there first, where it is
 * not listed and is sent nothing. Adding, changing and removing then take effect when that service follows the log's
 * events, which it is told to do at once, and does anyway when they reach it.
 */
@Injectable()
export class Webhooks {
  constructor(
    private readonly bus: Bus,
    private readonly database: Database,
  ) {}

  async export(workspace: string): Promise<NewWebhook[]> {
    const { webhooks } = await this.current(workspace);
    return webhooks.map((webhook) => {
      const isBare = webhook.url === `${new URL(webhook.url).origin}/`;
      return { url: isBare ? webhook.url : hiddenUrl(webhook), ...filterOf(webhook) };
    });
  }

  /** Checks each new URL, and stores nothing. */
  async plan(workspace: string, entries: NewWebhook[], prune: boolean): Promise<Staged> {
    const { webhooks, asOf } = await this.current(workspace);
    const plan = planWebhooks(entries, webhooks, prune);
    const check = async ({ entry: { url }, saved }: WebhookPlan['listed'][number], index: number) => {
      const request = { workspace, url, isCounted: true };
      if (!saved)
        await at(['webhooks', index], () => this.bus.request(COMMANDS.checkWebhook, request, PATIENTLY));
    };
    await Promise.all(plan.listed.map(check));
    return { ...plan, asOf, secrets: new Map() };
  }

  async stage(workspace: string, { listed, secrets }: Staged): Promise<void> {
    for (const { id, entry } of listed.filter(({ saved }) => !saved)) {
      const { url, agents = null, types = null } = entry;
      const request = { workspace, id, url, agents, types, afterPosition: null };
      secrets.set(id, (await this.bus.request(COMMANDS.addWebhook, request)).secret);
    }
  }

  /** Resolves to the position of the last event about a webhook. */
  async catchUp(workspace: string): Promise<string | undefined> {
    const events = await newestEvents(this.database, workspace, EVENTS_TO_CATCH_UP);
    await this.bus.request(COMMANDS.followWebhookEvents, { workspace, events: events.toReversed() });
    return events[0]?.position;
  }

  /** Oldest first. */
  private async current(workspace: string): Promise<{ webhooks: Webhook[]; asOf: string | undefined }> {
    const asOf = await this.catchUp(workspace);
    const { items } = await this.bus.request(COMMANDS.listWebhooks, { workspace, limit: LIMITS.pageSize });
    return { webhooks: items.toReversed(), asOf };
  }
}

/** The part of the commit that is about webhooks. */
export async function logWebhooks(run: Applying, { listed, unlisted, asOf, secrets }: Staged): Promise<void> {
  const { unit } = run;
  await unit.flush();
  if ((await newestEvents(unit.sql, unit.workspace, 1))[0]?.position !== asOf)
    throw new ProblemError(
      'conflict',
      'Someone else has just changed a webhook. Nothing was applied; try again.',
    );

  for (const webhook of unlisted) {
    const { origin } = new URL(webhook.url);
    if (run.prunes({ kind: 'webhook', name: origin }, filterOf(webhook)))
      await unit.record('holdpoint.webhook.removed.v1', webhook.id, { ...run.origin, origin });
  }
  for (const [index, { id, entry, saved }] of listed.entries()) {
    const { origin } = new URL(entry.url);
    if (!run.differs({ kind: 'webhook', name: origin }, saved ? filterOf(saved) : null, filterOf(entry)))
      continue;
    run.changes.at(-1)!.secret = secrets.get(id);
    await at(['webhooks', index], () => assertFilterFits(directoryIn(unit), entry));
    const { agents = null, types = null } = entry;
    const type = saved ? 'holdpoint.webhook.changed.v1' : 'holdpoint.webhook.added.v1';
    await unit.record(type, id, { ...run.origin, origin, agents, types });
  }
}

async function newestEvents(sql: Sql, workspace: string, limit: number): Promise<WebhookEvent[]> {
  const rows = await sql.query<{ body: string }>(
    `SELECT body FROM gate.events WHERE workspace = $1 AND stream = $2 AND type = ANY($3) ORDER BY version DESC LIMIT $4`,
    [workspace, OWN_STREAM, Object.keys(WEBHOOK_EVENTS), limit],
  );
  return rows.map(({ body }) => JSON.parse(body) as WebhookEvent);
}

import { randomBytes } from 'node:crypto';
import {
  type AddedWebhook,
  type COMMANDS,
  type Page,
  ProblemError,
  type RequestOf,
  type Webhook,
  type WebhookEvent,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { paged } from './paging';
import { Keyring, type Sealed, type Target } from './seal';

export const SECRET_PREFIX = 'whsec_';

export const LOCKED =
  'The webhook is locked: none of the keys here opens it. Add the key that sealed it to the end of webhook.key or ' +
  'HOLDPOINT_WEBHOOK_KEYS, after a comma, and restart. If that key is lost, add the webhook anew and remove this one.';

interface Endpoint extends Sealed, Pick<Webhook, 'id' | 'agents' | 'types'> {
  number: string;
  origin: string;
  is_disabled: boolean;
  created_at: Date;
}

export type Filter = Pick<Webhook, 'agents' | 'types'>;
type Filters = Filter & { id: string; former: (Filter & { until: number }) | null };

const IN_USE = 'after_position IS NOT NULL';

interface Named {
  workspace: string;
  id: string;
}

@Injectable()
export class Endpoints {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
  ) {}

  async add(request: RequestOf<typeof COMMANDS.addWebhook>): Promise<AddedWebhook> {
    const { workspace, id, agents, types, afterPosition } = request;
    const { href: url, origin } = new URL(request.url);
    const secret = SECRET_PREFIX + randomBytes(32).toString('base64');
    const { key_id, target } = this.keyring.seal(id, { url, secret });
    const [added] = await this.database.query<Endpoint>(
      `INSERT INTO webhook.endpoints (id, workspace, origin, key_id, target, agents, types, after_position)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *`,
      [id, workspace, origin, key_id, target, agents, types, afterPosition],
    );
    return { ...this.viewOf(added!), secret };
  }

  targetOf(id: string, sealed: Sealed): Target {
    const target = this.keyring.open(id, sealed);
    if (target) return target;
    throw new ProblemError('invalid_request', LOCKED);
  }

  /** Resolves to whether that changed anything. */
  async setDisabled(id: string, isDisabled: boolean): Promise<boolean> {
    const statement =
      'UPDATE webhook.endpoints SET is_disabled = $2 WHERE id = $1 AND is_disabled <> $2 RETURNING id';
    return (await this.database.query(statement, [id, isDisabled])).length > 0;
  }

  /** Never cached, so that an endpoint counts on every replica from the moment it is added. */
  filtersOf(workspace: string): Promise<Filters[]> {
    const statement = `SELECT id, agents, types, former FROM webhook.endpoints WHERE workspace = $1 AND ${IN_USE}`;
    return this.database.query(statement, [workspace]);
  }

  /** Does what the log says of an endpoint. An event that comes again, or after a later one, does nothing. */
  async follow(workspace: string, { type, subject: id, position, data }: WebhookEvent): Promise<void> {
    const named = 'workspace = $1 AND id = $2';
    const run = (statement: string, ...values: unknown[]) =>
      this.database.query(statement, [workspace, id, ...values]);
    if (type === 'holdpoint.webhook.added.v1')
      await run(
        `UPDATE webhook.endpoints SET after_position = $3 WHERE ${named} AND NOT ${IN_USE}`,
        position,
      );
    if (type === 'holdpoint.webhook.removed.v1') await run(`DELETE FROM webhook.endpoints WHERE ${named}`);
    if (type === 'holdpoint.webhook.changed.v1')
      await run(
        `UPDATE webhook.endpoints
         SET agents = $4, types = $5, former = jsonb_build_object('agents', agents, 'types', types, 'until', $3::bigint)
         WHERE ${named} AND coalesce((former ->> 'until')::bigint, 0) < $3`,
        position,
        data.agents,
        data.types,
      );
  }

  /** Those whose commit never came. Follow the log first. */
  async dropAbandoned(workspace: string): Promise<void> {
    await this.database.query(
      `DELETE FROM webhook.endpoints WHERE workspace = $1 AND NOT ${IN_USE} AND created_at < now() - interval '1 hour'`,
      [workspace],
    );
  }

  async page({ workspace, limit, cursor }: RequestOf<typeof COMMANDS.listWebhooks>): Promise<Page<Webhook>> {
    const rows = await this.database.query<Endpoint>(
      `SELECT * FROM webhook.endpoints WHERE workspace = $1 AND ${IN_USE} AND ($2::bigint IS NULL OR number < $2)
       ORDER BY number DESC LIMIT $3`,
      [workspace, cursor, limit + 1],
    );
    return paged(rows, limit, (row) => this.viewOf(row));
  }

  get(named: Named): Promise<Endpoint> {
    return this.one('SELECT * FROM webhook.endpoints WHERE workspace = $1 AND id = $2', named);
  }

  remove(named: Named): Promise<Endpoint> {
    return this.one('DELETE FROM webhook.endpoints WHERE workspace = $1 AND id = $2 RETURNING *', named);
  }

  private viewOf(endpoint: Endpoint): Webhook {
    const { id, origin, agents, types, is_disabled, created_at } = endpoint;
    const url = this.keyring.open(id, endpoint)?.url;
    const status = !url ? 'locked' : is_disabled ? 'disabled' : 'active';
    return { id, url: url ?? origin, status, agents, types, createdAt: created_at.toISOString() };
  }

  private async one(statement: string, { workspace, id }: Named): Promise<Endpoint> {
    const [endpoint] = await this.database.query<Endpoint>(statement, [workspace, id]);
    if (endpoint) return endpoint;
    throw new ProblemError('not_found', 'There is no such webhook. See `holdpoint webhooks list`.');
  }
}

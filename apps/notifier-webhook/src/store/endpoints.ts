import { randomBytes } from 'node:crypto';
import {
  type AddedWebhook,
  type COMMANDS,
  type Page,
  ProblemError,
  type RequestOf,
  type Webhook,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { paged } from './paging';

export const SECRET_PREFIX = 'whsec_';

export interface Endpoint extends Omit<AddedWebhook, 'createdAt'> {
  number: string;
  created_at: Date;
}

interface Named {
  workspace: string;
  id: string;
}

const viewOf = ({ id, url, agents, types, created_at }: Endpoint): Webhook => ({
  id,
  url,
  agents,
  types,
  createdAt: created_at.toISOString(),
});

@Injectable()
export class Endpoints {
  constructor(private readonly database: Database) {}

  async add(request: RequestOf<typeof COMMANDS.addWebhook>): Promise<AddedWebhook> {
    const { workspace, id, url, agents, types, afterPosition } = request;
    const secret = SECRET_PREFIX + randomBytes(32).toString('base64');
    const [added] = await this.database.query<Endpoint>(
      `INSERT INTO webhook.endpoints (id, workspace, url, secret, agents, types, after_position)
       VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *`,
      [id, workspace, new URL(url).href, secret, agents, types, afterPosition],
    );
    return { ...viewOf(added!), secret };
  }

  /** Never cached, so that an endpoint counts on every replica from the moment it is added. */
  filtersOf(workspace: string): Promise<Pick<Endpoint, 'id' | 'agents' | 'types'>[]> {
    return this.database.query('SELECT id, agents, types FROM webhook.endpoints WHERE workspace = $1', [
      workspace,
    ]);
  }

  async page({ workspace, limit, cursor }: RequestOf<typeof COMMANDS.listWebhooks>): Promise<Page<Webhook>> {
    const rows = await this.database.query<Endpoint>(
      `SELECT * FROM webhook.endpoints WHERE workspace = $1 AND ($2::bigint IS NULL OR number < $2)
       ORDER BY number DESC LIMIT $3`,
      [workspace, cursor, limit + 1],
    );
    return paged(rows, limit, viewOf);
  }

  get(named: Named): Promise<Endpoint> {
    return this.one('SELECT * FROM webhook.endpoints WHERE workspace = $1 AND id = $2', named);
  }

  remove(named: Named): Promise<Endpoint> {
    return this.one('DELETE FROM webhook.endpoints WHERE workspace = $1 AND id = $2 RETURNING *', named);
  }

  private async one(statement: string, { workspace, id }: Named): Promise<Endpoint> {
    const [endpoint] = await this.database.query<Endpoint>(statement, [workspace, id]);
    if (endpoint) return endpoint;
    throw new ProblemError('not_found', 'There is no such webhook. See `holdpoint webhooks list`.');
  }
}

import { Controller } from '@nestjs/common';
import { Authority } from '../callers';
import { Directories } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { NatsUsers } from '../runners';
import { addAgent, changeAgent, removeAgent } from './agents';

@Controller()
export class AgentsController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly redaction: Redaction,
    private readonly natsUsers: NatsUsers,
  ) {}

  @Route('addAgent')
  async addAgent(@Input() { caller, body }: Call<'addAgent'>): Answered<'addAgent'> {
    const { labels } = await this.redaction.mask(caller, { labels: body.labels });
    return this.authority.change(caller, addAgent, { ...body, labels });
  }

  @Route('listAgents')
  agents(@Input() { caller, query }: Call<'listAgents'>): Answered<'listAgents'> {
    return this.directories.of(caller.workspace).page('agent', query);
  }

  @Route('changeAgent')
  async changeAgent(@Input() { caller, params, body }: Call<'changeAgent'>): Answered<'changeAgent'> {
    const { labels } = await this.redaction.mask(caller, { labels: body.labels });
    return this.authority.change(caller, changeAgent, params.name, { ...body, labels });
  }

  @Route('removeAgent')
  async removeAgent(@Input() { caller, params }: Call<'removeAgent'>): Answered<'removeAgent'> {
    await this.natsUsers.revoke(caller, params.name);
    return this.authority.change(caller, removeAgent, params.name);
  }

  @Route('issueNatsUser')
  issueNatsUser(@Input() { caller, params }: Call<'issueNatsUser'>): Answered<'issueNatsUser'> {
    return this.natsUsers.issue(caller, params.name);
  }

  @Route('revokeNatsUser')
  revokeNatsUser(@Input() { caller, params }: Call<'revokeNatsUser'>): Answered<'revokeNatsUser'> {
    return this.natsUsers.revoke(caller, params.name);
  }
}

import { Name, validate } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { Redaction } from '../gates/redaction';
import { type Answered, type Call, Input, Route } from '../http/route';
import { NatsUsers } from '../runners/nats-users';
import type { Batch } from '../store/batch';
import { Store } from '../store/store';
import { addAgent, changeAgent, removeAgent } from './agents';
import { type Caller, meOf, originOf } from './caller';
import { consequencesOf, recheckPendingGates } from './consequences';
import { removeGroup, saveGroup } from './groups';
import { addPerson, changePerson, removePerson } from './people';
import { assertWayIn, issueToken, revokeToken, withUse } from './tokens';

@Controller()
export class AccessController {
  constructor(
    private readonly store: Store,
    private readonly redaction: Redaction,
    private readonly natsUsers: NatsUsers,
  ) {}

  @Route('getMe')
  me(@Input() { caller }: Call<'getMe'>): Answered<'getMe'> {
    return Promise.resolve(meOf(caller));
  }

  @Route('addPerson')
  addPerson(@Input() { caller, body }: Call<'addPerson'>): Answered<'addPerson'> {
    return this.changeRoster(caller, addPerson, body);
  }

  @Route('listPeople')
  people(@Input() { caller, query }: Call<'listPeople'>): Answered<'listPeople'> {
    return this.store.directory(caller.workspace).page('person', query);
  }

  @Route('changePerson')
  changePerson(@Input() { caller, params, body }: Call<'changePerson'>): Answered<'changePerson'> {
    return this.changeRoster(caller, changePerson, params.name, body);
  }

  @Route('removePerson')
  removePerson(@Input() { caller, params }: Call<'removePerson'>): Answered<'removePerson'> {
    return this.changeRoster(caller, removePerson, params.name);
  }

  @Route('getConsequences')
  consequences(@Input() { caller, body }: Call<'getConsequences'>): Answered<'getConsequences'> {
    return this.store.commitAs(caller, {}, (batch) => consequencesOf(batch, body));
  }

  @Route('saveGroup')
  saveGroup(@Input() { caller, params, body }: Call<'saveGroup'>): Answered<'saveGroup'> {
    return this.changeRoster(caller, saveGroup, validate(Name, params.name, "The group's name"), body);
  }

  @Route('listGroups')
  groups(@Input() { caller, query }: Call<'listGroups'>): Answered<'listGroups'> {
    return this.store.directory(caller.workspace).page('group', query);
  }

  @Route('removeGroup')
  removeGroup(@Input() { caller, params }: Call<'removeGroup'>): Answered<'removeGroup'> {
    return this.changeRoster(caller, removeGroup, params.name);
  }

  @Route('addAgent')
  async addAgent(@Input() { caller, body }: Call<'addAgent'>): Answered<'addAgent'> {
    const { labels } = await this.redaction.mask(caller, { labels: body.labels });
    return this.commit(caller, addAgent, { ...body, labels });
  }

  @Route('listAgents')
  agents(@Input() { caller, query }: Call<'listAgents'>): Answered<'listAgents'> {
    return this.store.directory(caller.workspace).page('agent', query);
  }

  @Route('changeAgent')
  async changeAgent(@Input() { caller, params, body }: Call<'changeAgent'>): Answered<'changeAgent'> {
    const { labels } = await this.redaction.mask(caller, { labels: body.labels });
    return this.commit(caller, changeAgent, params.name, { ...body, labels });
  }

  @Route('removeAgent')
  async removeAgent(@Input() { caller, params }: Call<'removeAgent'>): Answered<'removeAgent'> {
    await this.natsUsers.revoke(caller, params.name);
    return this.commit(caller, removeAgent, params.name);
  }

  @Route('issueNatsUser')
  issueNatsUser(@Input() { caller, params }: Call<'issueNatsUser'>): Answered<'issueNatsUser'> {
    return this.natsUsers.issue(caller, params.name);
  }

  @Route('revokeNatsUser')
  revokeNatsUser(@Input() { caller, params }: Call<'revokeNatsUser'>): Answered<'revokeNatsUser'> {
    return this.natsUsers.revoke(caller, params.name);
  }

  @Route('issueToken')
  async issueToken(@Input() { caller, body }: Call<'issueToken'>): Answered<'issueToken'> {
    const { label } = await this.redaction.mask(caller, { label: body.label });
    return this.commit(caller, issueToken, { ...body, label });
  }

  @Route('listTokens')
  async tokens(@Input() { caller, query }: Call<'listTokens'>): Answered<'listTokens'> {
    const page = await this.store.directory(caller.workspace).page('token', { ...query, newestFirst: true });
    return { ...page, items: await withUse(this.store.database, caller, page.items) };
  }

  @Route('revokeToken')
  revokeToken(@Input() { caller, params }: Call<'revokeToken'>): Answered<'revokeToken'> {
    return this.commit(caller, async (batch, origin) => {
      const refusal =
        'That is the last token of any admin, so nobody could get in again. Issue another first.';
      await assertWayIn(batch, ({ id }) => id === params.id, refusal);
      return revokeToken(batch, origin, params.id);
    });
  }

  private changeRoster<Args extends unknown[], T>(
    caller: Caller,
    change: (batch: Batch, origin: Origin, ...args: Args) => Promise<T>,
    ...args: Args
  ): Promise<T> {
    return this.commit(caller, async (batch, origin) => {
      const result = await change(batch, origin, ...args);
      await recheckPendingGates(batch);
      return result;
    });
  }

  private commit<Args extends unknown[], T>(
    caller: Caller,
    change: (batch: Batch, origin: Origin, ...args: Args) => Promise<T>,
    ...args: Args
  ): Promise<T> {
    return this.store.commitAs(caller, {}, (batch) => change(batch, originOf(caller), ...args));
  }
}

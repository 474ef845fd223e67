import { Name, validate } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { Authority, type Caller, meOf } from '../callers';
import { Directories } from '../directory';
import { recheckPendingGates } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import type { Work } from '../store';
import { consequencesOf } from './consequences';
import { assertKeepsProviderMembers, removeGroup, saveGroup } from './groups';
import { addPerson, changePerson, createPerson, removePerson } from './people';

@Controller()
export class PeopleController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
  ) {}

  @Route('getMe')
  me(@Input() { caller }: Call<'getMe'>): Answered<'getMe'> {
    return Promise.resolve(meOf(caller));
  }

  @Route('addPerson')
  addPerson(@Input() { caller, body }: Call<'addPerson'>): Answered<'addPerson'> {
    return this.changeRoster(caller, addPerson, body);
  }

  @Route('createPerson')
  createPerson(@Input() { caller, params, body }: Call<'createPerson'>): Answered<'createPerson'> {
    const name = validate(Name, params.name, "The person's name");
    return this.changeRoster(caller, createPerson, { ...body, name });
  }

  @Route('listPeople')
  people(@Input() { caller, query }: Call<'listPeople'>): Answered<'listPeople'> {
    return this.directories.of(caller.workspace).page('person', query);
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
    return this.authority.commit(caller, (unit) => consequencesOf(unit, body));
  }

  @Route('saveGroup')
  saveGroup(@Input() { caller, params, body }: Call<'saveGroup'>): Answered<'saveGroup'> {
    const name = validate(Name, params.name, "The group's name");
    return this.changeRoster(caller, async (unit, origin) => {
      await assertKeepsProviderMembers(unit, name, body.members);
      return saveGroup(unit, origin, name, body);
    });
  }

  @Route('listGroups')
  groups(@Input() { caller, query }: Call<'listGroups'>): Answered<'listGroups'> {
    return this.directories.of(caller.workspace).page('group', query);
  }

  @Route('removeGroup')
  removeGroup(@Input() { caller, params }: Call<'removeGroup'>): Answered<'removeGroup'> {
    return this.changeRoster(caller, async (unit, origin) => {
      await assertKeepsProviderMembers(unit, params.name, []);
      return removeGroup(unit, origin, params.name);
    });
  }

  private changeRoster<Args extends unknown[], T>(
    caller: Caller,
    change: Work<T, [Origin, ...Args]>,
    ...args: Args
  ): Promise<T> {
    return this.authority.change(caller, async (unit, origin) => {
      const result = await change(unit, origin, ...args);
      await recheckPendingGates(unit);
      return result;
    });
  }
}

import { type Group, ProblemError } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { namesIn } from '@holdpoint/policy';
import type { Batch } from '../store/batch';
import { notFound } from './caller';
import { assertNameFree, assertNamesExist, namesAt } from './names';

export async function saveGroup(batch: Batch, origin: Origin, { name, members }: Group): Promise<Group> {
  // Unlike a person, a removed group may come back: it is only a list that an admin keeps.
  const holder = await batch.directory.holderOf(name, ['group']);
  if (holder?.name !== name) await assertNameFree(batch.directory, name, ['person', 'group']);
  await assertNamesExist(batch.directory, ['person'], namesAt('members', members));
  const group = { name, members: [...new Set(members)] };
  await batch.record('holdpoint.group.saved.v1', name, { ...origin, group });
  return group;
}

export async function removeGroup(batch: Batch, origin: Origin, name: string): Promise<void> {
  if (!(await batch.directory.find('group', name))) throw notFound('group');
  for (const agent of await batch.directory.all('agent')) {
    const policy = await batch.policy(agent.name, agent.policyVersion);
    if (policy && namesIn(policy).some((named) => named.name === name)) {
      throw new ProblemError(
        'in_use',
        `The policy of the agent "${agent.name}" names this group. Change that policy first.`,
      );
    }
  }
  await batch.record('holdpoint.group.removed.v1', name, { ...origin, name });
}

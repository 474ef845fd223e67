import {
  invalidFields,
  type NewPerson,
  type Person,
  type PersonChange,
  ProblemError,
  type WithToken,
} from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { unlink } from '../chat/links';
import type { Batch } from '../store/batch';
import { randomId } from '../store/ids';
import { notFound } from './caller';
import { saveGroup } from './groups';
import { assertNameFree, assertNamesExist, namesAt } from './names';
import { assertWayIn, issueToken, revokeTokensOf } from './tokens';

export async function addPerson(
  batch: Batch,
  origin: Origin,
  request: NewPerson,
): Promise<WithToken<Person>> {
  const { name, roles, agents = 'all' } = request;
  await assertNameFree(batch.directory, name, ['person', 'group']);
  await assertLimitFits(batch, { roles, agents });
  const person = { id: randomId(), name, roles: [...new Set(roles)], agents, createdAt: batch.now };
  await batch.record('holdpoint.person.added.v1', person.id, { ...origin, person });
  const { token } = await issueToken(batch, origin, { holder: { type: 'person', name } });
  return { ...person, token };
}

export async function changePerson(
  batch: Batch,
  origin: Origin,
  name: string,
  change: PersonChange,
): Promise<Person> {
  const before = await personNamed(batch, name);
  const { roles = before.roles, agents = before.agents } = change;
  if (!roles.includes('admin')) await assertNotLastAdmin(batch, before);
  if (change.agents) await assertLimitFits(batch, { roles, agents }, before.agents);
  const person = { ...before, roles: [...new Set(roles)], agents };
  await batch.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  return person;
}

export async function removePerson(batch: Batch, origin: Origin, name: string): Promise<void> {
  const person = await personNamed(batch, name);
  await assertNotLastAdmin(batch, person);
  await revokeTokensOf(batch, origin, { type: 'person', name });
  await unlink(batch, origin, (link) => link.person === name);
  for (const group of await batch.directory.all('group')) {
    const members = group.members.filter((member) => member !== name);
    if (members.length < group.members.length) await saveGroup(batch, origin, group.name, { members });
  }
  await batch.record('holdpoint.person.removed.v1', person.id, { ...origin, name });
}

/** Takes a removed agent off every limit. One that is left empty stays so: it must not come to mean all agents. */
export async function dropFromLimits(batch: Batch, origin: Origin, agent: string): Promise<void> {
  for (const before of await batch.directory.all('person')) {
    if (before.agents === 'all' || !before.agents.includes(agent)) continue;
    const person = { ...before, agents: before.agents.filter((name) => name !== agent) };
    await batch.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  }
}

async function personNamed(batch: Batch, name: string): Promise<Person> {
  const person = await batch.directory.find('person', name);
  if (!person) throw notFound('person');
  return person;
}

/** A name that the limit had already may stay, though its agent has gone. */
async function assertLimitFits(
  batch: Batch,
  { roles, agents }: Pick<Person, 'roles' | 'agents'>,
  before: Person['agents'] = 'all',
): Promise<void> {
  if (agents === 'all') return;
  if (roles.every((role) => role === 'auditor')) {
    const message =
      'cannot limit an auditor, who reads every agent; it limits only what an approver decides. Leave it out';
    throw invalidFields([{ path: ['agents'], message }]);
  }
  const added = namesAt('agents', agents).filter(({ name }) => before === 'all' || !before.includes(name));
  await assertNamesExist(batch.directory, ['agent'], added);
}

async function assertNotLastAdmin(batch: Batch, { id, name }: Person): Promise<void> {
  const admins = (await batch.directory.all('person')).filter(({ roles }) => roles.includes('admin'));
  if (admins.every((admin) => admin.id === id)) {
    throw new ProblemError('in_use', `${name} is the only admin. Make someone else an admin first.`);
  }
  await assertWayIn(
    batch,
    ({ holder }) => holder.name === name,
    `${name} is the only admin whose token still works. Issue another admin a token first.`,
  );
}

// A restore undoes what came after the backup, but for what was taken away.
import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '@holdpoint/database';
import { removeAgent } from '../agents';
import { unlink } from '../chat';
import { accountKey, agentStream, directoryIn } from '../directory';
import { gateIn, taskIn, unlessErased } from '../gates';
import { eraseGate, removeTask } from '../history';
import { addPerson, removeGroup, removePerson, saveGroup } from '../people';
import type { UnitOfWork } from '../store';
import { isOwnAdmin, issueToken, revokeToken, workingTokensOf } from '../tokens';
import { both, type LaterChanges } from './later-changes';
import { inUnitOfWork } from './settle';
import { OPERATOR } from './workspaces';

export interface Carried {
  kind: 'person' | 'agent' | 'group' | 'token' | 'chat link' | 'NATS user' | 'webhook' | 'task' | 'gate';
  name: string;
  change: string;
}

export interface WayIn {
  person: string;
  token: string;
}

/** Logs each removal again, as the operator's. No gate may be open any more. */
export function carryRemovals(sql: Transaction, workspace: string, later: LaterChanges) {
  return inUnitOfWork(sql, workspace, async (unit) => {
    // First, since the last admin cannot be removed.
    const wayIn = await keepWayIn(unit, later);
    const carried: Carried[] = [];
    for (const step of [ofPeople, ofAgents, ofGroups, ofCredentials, ofContent])
      for await (const each of step(unit, later)) carried.push(each);
    await keepLossesOfOthers(unit, later);
    return { carried, wayIn };
  });
}

/** The admin or the token that took the place of a removed one came after the backup, and is gone. */
async function keepWayIn(unit: UnitOfWork, later: LaterChanges): Promise<WayIn | null> {
  const directory = directoryIn(unit);
  const admins = (await directory.all('person'))
    .flatMap((person) => later.narrowed(person) ?? [])
    .filter(isOwnAdmin)
    .map(({ name }) => name);
  const hasWayIn = (await workingTokensOf(unit, admins)).some(({ id }) => !later.revokedTokens.has(id));
  if (hasWayIn) return null;

  if (admins[0]) {
    const holder = { type: 'person' as const, name: admins[0] };
    const { token } = await issueToken(unit, OPERATOR, { holder, label: 'Issued by a restore' });
    return { person: holder.name, token };
  }
  let name = 'recovery';
  for (let next = 2; await directory.holderOf(name, ['person', 'group']); next++) name = `recovery-${next}`;
  return { person: name, token: (await addPerson(unit, OPERATOR, { name, roles: ['admin'] })).token };
}

/** This backup lacks them, but a later one may have them, and its restore will read only this log. */
async function keepLossesOfOthers(unit: UnitOfWork, { losses, barred }: LaterChanges): Promise<void> {
  const directory = directoryIn(unit);
  for (const { type, subject, data } of losses.values()) {
    if (type === 'holdpoint.token.revoked.v1') {
      if (!(await directory.find('token', data.token.id)))
        await unit.record(type, subject, { ...data, ...OPERATOR });
    } else if (type === 'holdpoint.agent.removed.v1') {
      if (!(await directory.holderOf(data.name, ['agent'])))
        await unit.record(type, subject, { ...data, ...OPERATOR }, agentStream(data.name));
    } else if (type === 'holdpoint.person.removed.v1' || type === 'holdpoint.person.changed.v1') {
      const { name } = 'person' in data ? data.person : data;
      if (await directory.holderOf(name, ['person'])) continue;
      // Only the entry of someone who was removed keeps their account from signing in as someone new.
      const person = barred.get(subject);
      if (person) await unit.record('holdpoint.person.changed.v1', subject, { person, ...OPERATOR });
      await unit.record('holdpoint.person.removed.v1', subject, { name, ...OPERATOR });
    }
  }
}

type Step = AsyncGenerator<Carried>;

async function* ofPeople(unit: UnitOfWork, later: LaterChanges): Step {
  for (const before of await directoryIn(unit).all('person')) {
    const [person, { id, name }] = [later.narrowed(before), before];
    if (!person) {
      await removePerson(unit, OPERATOR, name);
      yield { kind: 'person', name, change: 'removed' };
    } else if (!isDeepStrictEqual(person, before)) {
      await unit.record('holdpoint.person.changed.v1', id, { ...OPERATOR, person });
      const agents = person.agents === 'all' ? 'all agents' : person.agents.join(', ') || 'no agent';
      const limited = `limited to ${person.roles.join(' and ')}, for ${agents}`;
      yield { kind: 'person', name, change: person.suspended ? 'suspended' : limited };
    }
  }
}

async function* ofAgents(unit: UnitOfWork, later: LaterChanges): Step {
  for (const { id, name } of await directoryIn(unit).all('agent')) {
    if (later.revokedNatsUsers.has(name) && (await directoryIn(unit).find('nats-user', name))) {
      await unit.record(
        'holdpoint.nats-user.revoked.v1',
        id,
        { ...OPERATOR, agent: name },
        agentStream(name),
      );
      yield { kind: 'NATS user', name, change: 'revoked' };
    }
    if (!later.removedAgents.has(id)) continue;
    await removeAgent(unit, OPERATOR, name);
    yield { kind: 'agent', name, change: 'removed' };
  }
}

async function* ofGroups(unit: UnitOfWork, later: LaterChanges): Step {
  for (const { name, members } of await directoryIn(unit).all('group')) {
    const last = later.groups.get(name);
    const gone = last ? members.filter((member) => !last.includes(member)) : [];
    if (last === null) {
      await removeGroup(unit, OPERATOR, name);
      yield { kind: 'group', name, change: 'removed' };
    } else if (last && gone.length > 0) {
      await saveGroup(unit, OPERATOR, name, { members: both(members, last) });
      yield { kind: 'group', name, change: `without ${gone.join(', ')}` };
    }
  }
}

/** Those of a removed person or agent have gone with them. */
async function* ofCredentials(unit: UnitOfWork, later: LaterChanges): Step {
  for (const { id, holder, revokedAt } of await directoryIn(unit).all('token')) {
    if (revokedAt || !later.revokedTokens.has(id)) continue;
    await revokeToken(unit, OPERATOR, id);
    yield { kind: 'token', name: id, change: `of ${holder.name} revoked` };
  }
  for (const { id, account, person } of await directoryIn(unit).all('chat-link')) {
    const last = later.links.get(accountKey(account));
    if (last === undefined || last?.person === person) continue;
    await unlink(unit, OPERATOR, (link) => link.id === id);
    yield { kind: 'chat link', name: accountKey(account), change: `of ${person} removed` };
  }
}

/** The caller takes the webhooks out of notifier-webhook's tables. */
async function* ofContent(unit: UnitOfWork, later: LaterChanges): Step {
  for (const [id, origin] of later.removedWebhooks) {
    await unit.record('holdpoint.webhook.removed.v1', id, { ...OPERATOR, origin });
    yield { kind: 'webhook', name: id, change: 'removed' };
  }
  for (const [id, erasure] of later.erasedTasks) {
    const task = await taskIn(unit, id).catch((error: unknown) => unlessErased(error) ?? 'erased');
    if (task === 'erased') continue;
    // Also one that the backup lacks: its calls must not run again, and a later backup may have it.
    await removeTask(unit, OPERATOR, erasure);
    if (task) yield { kind: 'task', name: id, change: 'erased' };
  }
  for (const { gateId, taskId, reason } of later.erasures) {
    if (later.erasedTasks.has(taskId) || !(await gateIn(unit, gateId).catch(unlessErased))) continue;
    await eraseGate(unit, OPERATOR, gateId, reason);
    yield { kind: 'gate', name: gateId, change: 'erased' };
  }
}

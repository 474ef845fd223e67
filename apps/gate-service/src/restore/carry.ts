// A restore undoes what came after the backup, but for what was taken away.
import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '@holdpoint/database';
import { removeAgent } from '../access/agents';
import { removeGroup, saveGroup } from '../access/groups';
import { addPerson, removePerson } from '../access/people';
import { issueToken, revokeToken } from '../access/tokens';
import { OPERATOR } from '../access/workspaces';
import { unlink } from '../chat/links';
import { eraseGate } from '../gates/erasure';
import type { Batch } from '../store/batch';
import { accountKey, agentStream } from '../store/ids';
import { both, type LaterChanges } from './later-changes';
import { inBatch } from './settle';

export interface Carried {
  kind: 'person' | 'agent' | 'group' | 'token' | 'chat link' | 'NATS user' | 'webhook' | 'gate';
  name: string;
  change: string;
}

export interface WayIn {
  person: string;
  token: string;
}

/** Logs each removal again, as the operator's. No gate may be open any more. */
export function carryRemovals(sql: Transaction, workspace: string, later: LaterChanges) {
  return inBatch(sql, workspace, async (batch) => {
    // First, since the last admin cannot be removed.
    const wayIn = await keepWayIn(batch, later);
    const carried: Carried[] = [];
    for (const step of [ofPeople, ofAgents, ofGroups, ofCredentials, ofContent])
      for await (const each of step(batch, later)) carried.push(each);
    return { carried, wayIn };
  });
}

/** The admin or the token that took the place of a removed one came after the backup, and is gone. */
async function keepWayIn(batch: Batch, later: LaterChanges): Promise<WayIn | null> {
  const { directory } = batch;
  const admins = (await directory.all('person'))
    .filter((person) => later.narrowed(person)?.roles.includes('admin'))
    .map(({ name }) => name);
  const hasWayIn = (await directory.all('token'))
    .filter(({ holder }) => holder.type === 'person' && admins.includes(holder.name))
    .filter(({ id, revokedAt }) => !revokedAt && !later.revokedTokens.has(id))
    .some(({ expiresAt }) => !expiresAt || expiresAt > batch.now);
  if (hasWayIn) return null;

  if (admins[0]) {
    const holder = { type: 'person' as const, name: admins[0] };
    const { token } = await issueToken(batch, OPERATOR, { holder, label: 'Issued by a restore' });
    return { person: holder.name, token };
  }
  let name = 'recovery';
  for (let next = 2; await directory.holderOf(name, ['person', 'group']); next++) name = `recovery-${next}`;
  return { person: name, token: (await addPerson(batch, OPERATOR, { name, roles: ['admin'] })).token };
}

type Step = AsyncGenerator<Carried>;

async function* ofPeople(batch: Batch, later: LaterChanges): Step {
  for (const before of await batch.directory.all('person')) {
    const [person, { id, name }] = [later.narrowed(before), before];
    if (!person) {
      await removePerson(batch, OPERATOR, name);
      yield { kind: 'person', name, change: 'removed' };
    } else if (!isDeepStrictEqual(person, before)) {
      await batch.record('holdpoint.person.changed.v1', id, { ...OPERATOR, person });
      const agents = person.agents === 'all' ? 'all agents' : person.agents.join(', ') || 'no agent';
      yield { kind: 'person', name, change: `limited to ${person.roles.join(' and ')}, for ${agents}` };
    }
  }
}

async function* ofAgents(batch: Batch, later: LaterChanges): Step {
  for (const { id, name } of await batch.directory.all('agent')) {
    if (later.revokedNatsUsers.has(name) && (await batch.directory.find('nats-user', name))) {
      await batch.record(
        'holdpoint.nats-user.revoked.v1',
        id,
        { ...OPERATOR, agent: name },
        agentStream(name),
      );
      yield { kind: 'NATS user', name, change: 'revoked' };
    }
    if (!later.removedAgents.has(id)) continue;
    await removeAgent(batch, OPERATOR, name);
    yield { kind: 'agent', name, change: 'removed' };
  }
}

async function* ofGroups(batch: Batch, later: LaterChanges): Step {
  for (const { name, members } of await batch.directory.all('group')) {
    const last = later.groups.get(name);
    const gone = last ? members.filter((member) => !last.includes(member)) : [];
    if (last === null) {
      await removeGroup(batch, OPERATOR, name);
      yield { kind: 'group', name, change: 'removed' };
    } else if (last && gone.length > 0) {
      await saveGroup(batch, OPERATOR, name, { members: both(members, last) });
      yield { kind: 'group', name, change: `without ${gone.join(', ')}` };
    }
  }
}

/** Those of a removed person or agent have gone with them. */
async function* ofCredentials(batch: Batch, later: LaterChanges): Step {
  for (const { id, holder, revokedAt } of await batch.directory.all('token')) {
    if (revokedAt || !later.revokedTokens.has(id)) continue;
    await revokeToken(batch, OPERATOR, id);
    yield { kind: 'token', name: id, change: `of ${holder.name} revoked` };
  }
  for (const { id, account, person } of await batch.directory.all('chat-link')) {
    const last = later.links.get(accountKey(account));
    if (last === undefined || last?.person === person) continue;
    await unlink(batch, OPERATOR, (link) => link.id === id);
    yield { kind: 'chat link', name: accountKey(account), change: `of ${person} removed` };
  }
}

/** The caller takes the webhooks out of notifier-webhook's tables. */
async function* ofContent(batch: Batch, later: LaterChanges): Step {
  for (const [id, origin] of later.removedWebhooks) {
    await batch.record('holdpoint.webhook.removed.v1', id, { ...OPERATOR, origin });
    yield { kind: 'webhook', name: id, change: 'removed' };
  }
  for (const { gateId, reason } of later.erasures) {
    if (!(await batch.gate(gateId))) continue;
    await eraseGate(batch, OPERATOR, gateId, reason);
    yield { kind: 'gate', name: gateId, change: 'erased' };
  }
}

// What the database that a restore replaces knows and the backup does not. It is read from the log alone, because
// that database may be damaged, or of another version.
import type { ChatLink, EventData, EventType, Fact, Person } from '@holdpoint/contracts';
import { hasTable, type Sql } from '@holdpoint/database';
import { accountKey } from '../directory';

const TYPES = [
  'holdpoint.workspace.created.v1',
  'holdpoint.person.changed.v1',
  'holdpoint.person.removed.v1',
  'holdpoint.group.saved.v1',
  'holdpoint.group.removed.v1',
  'holdpoint.agent.removed.v1',
  'holdpoint.token.revoked.v1',
  'holdpoint.nats-user.issued.v1',
  'holdpoint.nats-user.revoked.v1',
  'holdpoint.chat.linked.v1',
  'holdpoint.chat.unlinked.v1',
  'holdpoint.webhook.added.v1',
  'holdpoint.webhook.removed.v1',
  'holdpoint.content.erased.v1',
  'holdpoint.task.erased.v1',
] as const satisfies EventType[];

export type AccessEvent = Extract<Fact, { type: (typeof TYPES)[number] }> & { id: string };

/** By workspace, the events that can end someone's access, in order. */
export async function readAccessEvents(sql: Sql): Promise<Map<string, AccessEvent[]>> {
  const events = new Map<string, AccessEvent[]>();
  if (!(await hasTable(sql, 'gate', 'events'))) return events;
  const rows = await sql.query<{ workspace: string; body: string }>(
    'SELECT workspace, body FROM gate.events WHERE type = ANY($1) ORDER BY workspace, position',
    [TYPES],
  );
  for (const { workspace, body } of rows) {
    if (!events.has(workspace)) events.set(workspace, []);
    events.get(workspace)!.push(JSON.parse(body) as AccessEvent);
  }
  return events;
}

/** How each thing that changed after the backup ended up. Null is removed. */
export class LaterChanges {
  /** False for another installation's workspace of the same name, which says nothing about this one. */
  readonly isSameWorkspace: boolean;
  /** These three go by id. */
  readonly people = new Map<string, Person | null>();
  readonly removedAgents = new Set<string>();
  readonly revokedTokens = new Set<string>();
  /** Those who used company sign-in when they were removed, as they were then. */
  readonly barred = new Map<string, Person>();
  readonly groups = new Map<string, string[] | null>();
  readonly revokedNatsUsers = new Set<string>();
  readonly links = new Map<string, ChatLink | null>();
  /** The origin of each that the backup has. */
  readonly removedWebhooks = new Map<string, string>();
  /** The last event that took something from each person, agent and token. */
  readonly losses = new Map<string, AccessEvent>();
  readonly erasures: EventData<'holdpoint.content.erased.v1'>[] = [];
  readonly erasedTasks = new Map<string, EventData<'holdpoint.task.erased.v1'>>();

  constructor(replaced: readonly AccessEvent[] = [], restored: readonly AccessEvent[] = []) {
    // By id, not position: after an earlier restore the two logs are branches.
    const inBackup = new Set(restored.map(({ id }) => id));
    this.isSameWorkspace = replaced.some(({ id }) => inBackup.has(id));
    if (this.isSameWorkspace) for (const event of replaced) if (!inBackup.has(event.id)) this.note(event);
    for (const id of this.removedWebhooks.keys()) {
      const last = restored.filter(({ subject }) => subject === id).at(-1);
      if (last?.type !== 'holdpoint.webhook.added.v1') this.removedWebhooks.delete(id);
    }
  }

  /** A person of the backup with no more rights than they had last, or null if they were removed. */
  narrowed(person: Person): Person | null {
    const last = this.people.get(person.id);
    if (last === undefined) return person;
    if (last === null) return null;
    const shared = last.roles.includes('admin') ? person.roles : both(person.roles, last.roles);
    // An admin has every role. And a person needs one, so someone who swapped theirs keeps the new one.
    const isReplaced = shared.length === 0 || (person.roles.includes('admin') && !shared.includes('admin'));
    const [mine, theirs] = [person.agents, last.agents];
    const agents = mine === 'all' ? theirs : theirs === 'all' ? mine : both(mine, theirs);
    return tiedAs(last, { ...person, roles: isReplaced ? last.roles : shared, agents });
  }

  private note(event: AccessEvent): unknown {
    const { type, subject, data } = event;
    if (/person|agent|token/.test(type)) this.losses.set('token' in data ? data.token.id : subject, event);
    switch (type) {
      case 'holdpoint.person.changed.v1':
        return this.people.set(subject, data.person);
      case 'holdpoint.person.removed.v1': {
        const last = this.people.get(subject);
        if (last?.identity) this.barred.set(subject, last);
        return this.people.set(subject, null);
      }
      case 'holdpoint.group.saved.v1':
        return this.groups.set(data.group.name, data.group.members);
      case 'holdpoint.group.removed.v1':
        return this.groups.set(data.name, null);
      case 'holdpoint.agent.removed.v1':
        return this.removedAgents.add(subject);
      case 'holdpoint.token.revoked.v1':
        return this.revokedTokens.add(data.token.id);
      case 'holdpoint.nats-user.issued.v1':
        return this.revokedNatsUsers.delete(data.agent);
      case 'holdpoint.nats-user.revoked.v1':
        return this.revokedNatsUsers.add(data.agent);
      case 'holdpoint.chat.linked.v1':
        return this.links.set(accountKey(data.link.account), data.link);
      case 'holdpoint.chat.unlinked.v1':
        return this.links.set(accountKey(data.link.account), null);
      case 'holdpoint.webhook.removed.v1':
        return this.removedWebhooks.set(subject, data.origin);
      case 'holdpoint.content.erased.v1':
        return this.erasures.push(data);
      case 'holdpoint.task.erased.v1':
        return this.erasedTasks.set(subject, data);
      case 'holdpoint.workspace.created.v1':
      case 'holdpoint.webhook.added.v1':
        return undefined;
    }
  }
}

/**
 * With the account at the company's provider that they had last, or with none. The backup has no refresh token for a
 * later one, so no check would ever suspend them, and their cards would outlast the account.
 */
function tiedAs({ identity, suspended }: Person, { identity: old, ...person }: Person): Person {
  const isNew = identity && (identity.issuer !== old?.issuer || identity.subject !== old.subject);
  const why =
    suspended ?? (isNew && 'A backup from before their first sign-in was restored. They must sign in again.');
  return { ...person, ...(identity && { identity }), ...(why && { suspended: why }) };
}

export const both = <T>(one: readonly T[], other: readonly T[]) => one.filter((each) => other.includes(each));

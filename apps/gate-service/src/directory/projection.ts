import { type Absence, type Agent, type Fact, folded, type Group } from '@holdpoint/contracts';
import type { StoredEvent } from '@holdpoint/event-log';
import type { Roster } from '@holdpoint/gate';
import { type Projection, type Rows, type UnitOfWork, WorkingSet } from '../store';
import { accountKey, Directory, type Entry, type EntryKind } from './directory';
import { Shelves } from './shelves';

export const DIRECTORY_TABLES = {
  CreateTables1798000000001: `
    -- People, groups, agents, tokens and settings. A removed entry keeps its row, and so its name.
    CREATE TABLE gate.directory (
      workspace text COLLATE "C" NOT NULL,
      kind      text COLLATE "C" NOT NULL,
      name      text NOT NULL,
      position  bigint NOT NULL,
      removed   boolean NOT NULL DEFAULT false,
      entry     text NOT NULL,
      PRIMARY KEY (workspace, kind, name)
    );`,
};

export const directoryIn = (unit: UnitOfWork) => unit.of(DirectoryProjection);

/** The directory as it stands in a unit of work. What a command reads by name, or of people and groups, is read once. */
export class DirectoryProjection extends Directory implements Projection {
  static readonly tables = ['directory'];
  hasChanged = false;
  private readonly entries: WorkingSet<Entry<EntryKind>>;
  private readonly lists: WorkingSet<Roster | Group[] | Absence[]>;
  private readonly shelves: Shelves;

  constructor(unit: UnitOfWork) {
    super(unit.sql, unit.workspace);
    this.shelves = new Shelves(unit.sql, unit.workspace);
    this.entries = new WorkingSet(unit, 'entry', (keys) => this.readEntries(keys));
    const readList = async (name: string) => {
      const list = await (name === 'roster'
        ? super.roster()
        : name === 'groups'
          ? super.groups()
          : super.absences());
      return [name, () => list] as [string, () => typeof list];
    };
    this.lists = new WorkingSet(unit, 'list', (names) => Promise.all(names.map(readList)));
  }

  expect(kind: EntryKind, name: string): void {
    this.entries.expect(`${kind}/${name}`);
    if (kind === 'person') for (const list of ['groups', 'absences']) this.lists.expect(list);
  }

  override find<K extends EntryKind>(kind: K, name: string): Promise<Entry<K> | undefined> {
    return this.entries.get(`${kind}/${name}`) as Promise<Entry<K> | undefined>;
  }

  override async all<K extends EntryKind>(kind: K, names?: readonly string[]): Promise<Entry<K>[]> {
    if (names) return super.all(kind, names);
    return (await this.shelves.rowsOf(kind))
      .filter(({ removed }) => !removed)
      .map(({ entry }) => entry as Entry<K>);
  }

  /** Who has, or once had, this name in any letter case. */
  async holderOf(name: string, kinds: readonly EntryKind[]) {
    const wanted = folded(name);
    for (const kind of kinds) {
      const row = (await this.shelves.rowsOf(kind)).find(({ foldedName }) => foldedName === wanted);
      if (row) return { kind, name: row.name, removed: row.removed };
    }
    return undefined;
  }

  override roster(): Promise<Roster> {
    return this.lists.get('roster') as Promise<Roster>;
  }

  override groups(): Promise<Group[]> {
    return this.lists.get('groups') as Promise<Group[]>;
  }

  override absences(): Promise<Absence[]> {
    return this.lists.get('absences') as Promise<Absence[]>;
  }

  load(): Promise<unknown> {
    return Promise.all([this.entries.load(), this.lists.load()]);
  }

  remember(): void {
    this.entries.remember();
    this.lists.remember();
  }

  apply({ type, data }: Fact, { position }: StoredEvent): Promise<void> | void {
    const put = <K extends EntryKind>(kind: K, name: string, entry: Entry<K>) => {
      const json = JSON.stringify(entry);
      this.shelves.put(kind, name, json);
      return this.write(
        `INSERT INTO gate.directory (workspace, kind, name, position, entry) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (workspace, kind, name) DO UPDATE SET entry = excluded.entry, removed = false`,
        [kind, name, position, json],
      );
    };
    const remove = (kind: EntryKind, name: string) => {
      this.shelves.remove(kind, name);
      return this.write(
        'UPDATE gate.directory SET removed = true WHERE workspace = $1 AND kind = $2 AND name = $3',
        [kind, name],
      );
    };
    const changeAgent = async (name: string, change: Partial<Agent>) => {
      const agent = await this.find('agent', name);
      if (agent) await put('agent', name, { ...agent, ...change });
    };

    switch (type) {
      case 'holdpoint.person.added.v1':
      case 'holdpoint.person.changed.v1':
        return put('person', data.person.name, data.person);
      case 'holdpoint.person.removed.v1':
        return remove('person', data.name);
      case 'holdpoint.absence.set.v1':
        return put('absence', data.absence.person, data.absence);
      case 'holdpoint.absence.ended.v1':
        return remove('absence', data.person);
      case 'holdpoint.group.saved.v1':
        return put('group', data.group.name, data.group);
      case 'holdpoint.group.removed.v1':
        return remove('group', data.name);
      case 'holdpoint.agent.added.v1':
        return put('agent', data.agent.name, { ...data.agent, policyVersion: 0 });
      case 'holdpoint.agent.changed.v1':
        return changeAgent(data.name, { labels: data.labels, ...(data.owner && { owner: data.owner }) });
      case 'holdpoint.agent.removed.v1':
        return remove('agent', data.name);
      case 'holdpoint.policy.saved.v1':
        return changeAgent(data.agent, { policyVersion: data.version });
      case 'holdpoint.token.issued.v1':
      case 'holdpoint.token.revoked.v1':
        return put('token', data.token.id, data.token);
      case 'holdpoint.nats-user.issued.v1':
        return put('nats-user', data.agent, { agent: data.agent });
      case 'holdpoint.nats-user.revoked.v1':
        return remove('nats-user', data.agent);
      case 'holdpoint.chat.linked.v1':
        return put('chat-link', accountKey(data.link.account), data.link);
      case 'holdpoint.chat.unlinked.v1':
        return remove('chat-link', accountKey(data.link.account));
      case 'holdpoint.notifications.chosen.v1':
        return put('notifications', data.choice.person, data.choice);
      case 'holdpoint.masking.saved.v1':
        return put('masking', 'masking', { patterns: data.patterns });
      default:
        return;
    }
  }

  private async write(statement: string, values: unknown[]): Promise<void> {
    await this.sql.query(statement, [this.workspace, ...values]);
    this.hasChanged = true;
    this.entries.forget();
    this.lists.forget();
  }

  private async readEntries(keys: string[]): Promise<Rows<Entry<EntryKind>>> {
    const parts = keys.map((key) => key.split(/\/(.*)/s));
    const rows = await this.sql.query<{ key: string; entry: string }>(
      `SELECT kind || '/' || name AS key, entry FROM gate.directory
       WHERE workspace = $1 AND kind = ANY($2) AND name = ANY($3) AND NOT removed`,
      [this.workspace, parts.map(([kind]) => kind), parts.map(([, name]) => name)],
    );
    return rows.map(({ key, entry }) => [key, () => JSON.parse(entry) as Entry<EntryKind>]);
  }
}

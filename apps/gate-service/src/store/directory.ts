import {
  type Agent,
  type ChatLink,
  type Group,
  isSameName,
  type Masking,
  type MaskPattern,
  type Page,
  type PageQuery,
  type Person,
  type Token,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { Roster } from '@holdpoint/gate';
import { pageOf } from './page';

interface Entries {
  person: Person;
  group: Group;
  agent: Agent;
  token: Token;
  'chat-link': ChatLink;
  'nats-user': { agent: string };
  /** The one entry is named after its kind. */
  masking: Masking;
}
export type EntryKind = keyof Entries;
export type Entry<K extends EntryKind> = Entries[K];

export interface EntryRef {
  kind: EntryKind;
  name: string;
}
export const entryKey = ({ kind, name }: EntryRef) => `${kind}/${name}`;

/** One workspace's people, groups, agents, tokens and settings. Removed entries are not found. */
export class Directory {
  constructor(
    private readonly sql: Sql,
    private readonly workspace: string,
  ) {}

  async find<K extends EntryKind>(kind: K, name: string): Promise<Entry<K> | undefined> {
    return (await this.all(kind, [name]))[0];
  }

  async all<K extends EntryKind>(kind: K, names?: readonly string[]): Promise<Entry<K>[]> {
    const rows = await this.sql.query<{ entry: string }>(
      `SELECT entry FROM gate.directory
       WHERE workspace = $1 AND kind = $2 AND NOT removed AND ($3::text[] IS NULL OR name = ANY($3)) ORDER BY position`,
      [this.workspace, kind, names],
    );
    return rows.map(({ entry }) => JSON.parse(entry) as Entry<K>);
  }

  /** Entries of several kinds in one statement, by `entryKey`. */
  async findMany(wanted: readonly EntryRef[]): Promise<Map<string, Entry<EntryKind>>> {
    const rows = await this.sql.query<EntryRef & { entry: string }>(
      `SELECT kind, name, entry FROM gate.directory
       WHERE workspace = $1 AND kind = ANY($2) AND name = ANY($3) AND NOT removed`,
      [this.workspace, wanted.map(({ kind }) => kind), wanted.map(({ name }) => name)],
    );
    return new Map(rows.map((row) => [entryKey(row), JSON.parse(row.entry) as Entry<EntryKind>]));
  }

  async roster(): Promise<Roster> {
    const rows = await this.sql.query<{ kind: EntryKind; removed: boolean; entry: string }>(
      `SELECT kind, removed, entry FROM gate.directory WHERE workspace = $1 AND kind IN ('person', 'group') ORDER BY position`,
      [this.workspace],
    );
    const of = <K extends EntryKind>(kind: K, removed: boolean) =>
      rows.flatMap((row) =>
        row.kind === kind && row.removed === removed ? (JSON.parse(row.entry) as Entry<K>) : [],
      );
    return { people: of('person', false), groups: of('group', false), removed: of('person', true) };
  }

  async page<K extends EntryKind>(
    kind: K,
    { limit, cursor, newestFirst }: PageQuery & { newestFirst?: boolean },
    keep?: (entry: Entry<K>) => boolean,
  ): Promise<Page<Entry<K>>> {
    const rows = await this.sql.query<{ position: string; entry: string }>(
      `SELECT position, entry FROM gate.directory
       WHERE workspace = $1 AND kind = $2 AND NOT removed AND ($3::bigint IS NULL OR position ${newestFirst ? '<' : '>'} $3)
       ORDER BY position ${newestFirst ? 'DESC' : 'ASC'} LIMIT $4`,
      [this.workspace, kind, cursor, keep ? null : limit + 1],
    );
    const entries = rows.map(({ position, entry }) => ({ position, entry: JSON.parse(entry) as Entry<K> }));
    return pageOf(
      entries.filter(({ entry }) => keep?.(entry) ?? true),
      limit,
      ({ entry }) => entry,
    );
  }

  async groupsOf(person: string): Promise<string[]> {
    return (await this.all('group'))
      .filter(({ members }) => members.includes(person))
      .map(({ name }) => name);
  }

  async patterns(): Promise<MaskPattern[]> {
    return (await this.find('masking', 'masking'))?.patterns ?? [];
  }

  async idSalt(): Promise<string> {
    const [row] = await this.sql.query<{ id_salt: string }>(
      'SELECT id_salt FROM gate.workspaces WHERE name = $1',
      [this.workspace],
    );
    return row!.id_salt;
  }

  /** Who has, or once had, this name in any letter case. */
  async holderOf(name: string, kinds: readonly EntryKind[]) {
    const rows = await this.sql.query<{ kind: EntryKind; name: string; removed: boolean }>(
      'SELECT kind, name, removed FROM gate.directory WHERE workspace = $1 AND kind = ANY($2)',
      [this.workspace, kinds],
    );
    return rows.find((row) => isSameName(row.name, name));
  }

  async put<K extends EntryKind>(kind: K, name: string, entry: Entry<K>, position: number): Promise<void> {
    await this.sql.query(
      `INSERT INTO gate.directory (workspace, kind, name, position, entry) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (workspace, kind, name) DO UPDATE SET entry = excluded.entry, removed = false`,
      [this.workspace, kind, name, position, JSON.stringify(entry)],
    );
  }

  async remove(kind: EntryKind, name: string): Promise<void> {
    await this.sql.query(
      'UPDATE gate.directory SET removed = true WHERE workspace = $1 AND kind = $2 AND name = $3',
      [this.workspace, kind, name],
    );
  }
}

/** The agents that have a NATS user, in every workspace. */
export function agentsOnNats(sql: Sql): Promise<{ workspace: string; name: string }[]> {
  return sql.query(`SELECT workspace, name FROM gate.directory WHERE kind = 'nats-user' AND NOT removed`);
}

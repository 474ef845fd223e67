import {
  type Absence,
  type Agent,
  type ChatAccount,
  type ChatLink,
  type Group,
  type Masking,
  type MaskPattern,
  type NotificationChoice,
  type Page,
  type PageQuery,
  type Person,
  type Token,
} from '@holdpoint/contracts';
import { Database, type Sql } from '@holdpoint/database';
import type { Roster } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { pageOf } from '../store';

interface Entries {
  person: Person;
  group: Group;
  /** Named after the person who is away. It stays when its time has passed. */
  absence: Absence;
  agent: Agent;
  token: Token;
  'chat-link': ChatLink;
  /** Named after its person. */
  notifications: NotificationChoice;
  'nats-user': { agent: string };
  /** The one entry is named after its kind. */
  masking: Masking;
}
export type EntryKind = keyof Entries;
export type Entry<K extends EntryKind> = Entries[K];

/** The name of a chat account's entry. */
export const accountKey = ({ platform, id }: ChatAccount) => `${platform}:${id}`;
export const agentStream = (name: string) => `agent-${name}`;

/** One workspace's people, groups, agents, tokens and settings. Removed entries are not found. */
export class Directory {
  constructor(
    readonly sql: Sql,
    readonly workspace: string,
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

  async roster(): Promise<Roster> {
    const rows = await this.sql.query<{ kind: EntryKind; removed: boolean; entry: string }>(
      `SELECT kind, removed, entry FROM gate.directory WHERE workspace = $1 AND kind IN ('person', 'group', 'absence') ORDER BY position`,
      [this.workspace],
    );
    const of = <K extends EntryKind>(kind: K, removed: boolean) =>
      rows.flatMap((row) =>
        row.kind === kind && row.removed === removed ? (JSON.parse(row.entry) as Entry<K>) : [],
      );
    // To gates and cards, someone who is suspended is as someone who has left.
    const listed = of('person', false);
    return {
      people: listed.filter(({ suspended }) => !suspended),
      groups: of('group', false),
      absences: of('absence', false),
      removed: [...of('person', true), ...listed.filter(({ suspended }) => suspended)],
    };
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

  groups(): Promise<Group[]> {
    return this.all('group');
  }

  absences(): Promise<Absence[]> {
    return this.all('absence');
  }

  /** The database's clock, for a query. */
  async now(): Promise<string> {
    const [row] = await this.sql.query<{ now: Date }>('SELECT clock_timestamp() AS now');
    return row!.now.toISOString();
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
}

/** For queries. A command reads `directoryIn` its unit of work. */
@Injectable()
export class Directories {
  constructor(private readonly database: Database) {}

  of(workspace: string): Directory {
    return new Directory(this.database, workspace);
  }

  /** The entries of one kind, or those with one name, in every workspace. */
  async everywhere<K extends EntryKind>(
    kind: K,
    name?: string,
  ): Promise<{ workspace: string; entry: Entry<K> }[]> {
    const rows = await this.database.query<{ workspace: string; entry: string }>(
      `SELECT workspace, entry FROM gate.directory
       WHERE workspace IN (SELECT name FROM gate.workspaces) AND kind = $1 AND ($2::text IS NULL OR name = $2) AND NOT removed`,
      [kind, name],
    );
    return rows.map(({ workspace, entry }) => ({ workspace, entry: JSON.parse(entry) as Entry<K> }));
  }
}

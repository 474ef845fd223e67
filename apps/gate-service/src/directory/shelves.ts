import { folded } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { Entry, EntryKind } from './directory';

interface Row {
  name: string;
  foldedName: string;
  removed: boolean;
  entry: Entry<EntryKind>;
}

/**
 * All the entries of a kind, read once in a unit of work and then kept up with its writes. Adding a person looks
 * through everyone, and one commit may add a thousand.
 */
export class Shelves {
  private readonly shelves = new Map<EntryKind, Map<string, Row>>();

  constructor(
    private readonly sql: Sql,
    private readonly workspace: string,
  ) {}

  /** Oldest first, the removed ones too. */
  async rowsOf(kind: EntryKind): Promise<Row[]> {
    if (!this.shelves.has(kind)) {
      const rows = await this.sql.query<{ name: string; removed: boolean; entry: string }>(
        'SELECT name, removed, entry FROM gate.directory WHERE workspace = $1 AND kind = $2 ORDER BY position',
        [this.workspace, kind],
      );
      this.shelves.set(kind, new Map());
      for (const { name, removed, entry } of rows) this.put(kind, name, entry, removed);
    }
    return [...this.shelves.get(kind)!.values()];
  }

  put(kind: EntryKind, name: string, json: string, removed = false): void {
    this.shelves
      .get(kind)
      ?.set(name, { name, foldedName: folded(name), removed, entry: JSON.parse(json) as Row['entry'] });
  }

  remove(kind: EntryKind, name: string): void {
    const row = this.shelves.get(kind)?.get(name);
    if (row) row.removed = true;
  }
}

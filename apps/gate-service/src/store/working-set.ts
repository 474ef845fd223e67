import type { UnitOfWork } from './unit-of-work';

/** Each value is made when it is asked for, so that a row that cannot be read fails only the command that reads it. */
export type Rows<T> = Iterable<[id: string, make: () => T | undefined]>;

/** The rows of one kind that a unit of work has met, as they stand in it. */
export class WorkingSet<T> {
  private readonly values = new Map<string, T | undefined>();
  private readonly rows = new Map<string, (() => T | undefined) | undefined>();
  private expected: string[] = [];
  private likelyNew: string[] = [];

  constructor(
    private readonly unit: UnitOfWork,
    private readonly kind: string,
    private readonly read: (ids: string[]) => Promise<Rows<T>>,
    /** Calls `assumeNone` with a query that finds whatever `read` would. */
    private readonly assumeNew?: (ids: string[]) => void,
  ) {}

  /** Returns it if it is at hand, and otherwise leaves it to the next `load`. */
  expect(id: string): T | undefined {
    if (this.values.has(id) || this.rows.has(id)) return this.values.get(id);
    const value = this.unit.recall<T>(`${this.kind}/${id}`);
    if (value) this.values.set(id, value);
    else this.expected.push(id);
    return value;
  }

  /** For one that a command may be about to make. A unit that is ahead spares the read, and assumes that it is new. */
  expectNew(id: string): void {
    if (this.assumeNew && this.unit.isAhead && !this.unit.hasMet(`${this.kind}/${id}`))
      this.likelyNew.push(id);
    else this.expect(id);
  }

  async load(): Promise<void> {
    if (this.likelyNew.length > 0) {
      for (const id of this.likelyNew) this.rows.set(id, undefined);
      this.assumeNew!(this.likelyNew.splice(0));
    }
    const ids = [...new Set(this.expected)];
    if (ids.length === 0) return;
    this.expected = [];
    for (const id of ids) this.rows.set(id, undefined);
    for (const [id, make] of await this.read(ids)) this.rows.set(id, make);
  }

  async get(id: string): Promise<T | undefined> {
    if (!this.expect(id)) await this.load();
    if (!this.values.has(id)) this.values.set(id, this.rows.get(id)?.());
    return this.values.get(id);
  }

  put(id: string, value: T): void {
    this.values.set(id, value);
  }

  /** After a change in the database alone. With no id, all of them. */
  forget(id?: string): void {
    for (const known of [this.values, this.rows]) {
      if (id === undefined) known.clear();
      else known.delete(id);
    }
    this.unit.forgetAll();
  }

  remember(isWorthIt: (value: T) => boolean = () => true): void {
    for (const [id, value] of this.values)
      this.unit.remember(`${this.kind}/${id}`, value && isWorthIt(value) ? value : undefined);
  }
}

import { escaped } from './ids';

/** Builds a WHERE clause whose values are all parameters. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly clauses: string[] = [];

  /** `?` stands for the value. An undefined value adds nothing. */
  and(clause: string, value: string | readonly string[] | undefined): this {
    if (value === undefined) return this;
    this.values.push(typeof value === 'string' ? escaped(value) : value.map(escaped));
    this.clauses.push(clause.replaceAll('?', `$${this.values.length}`));
    return this;
  }

  /** Ids are lower-case letters and digits, all of which sort before `~`. */
  idStartsWith(prefix: string | undefined): this {
    return this.and(`id >= ? AND id < ? || '~'`, prefix);
  }

  toString(): string {
    return this.clauses.join(' AND ');
  }
}

import { escaped } from './ids';

/** Builds a WHERE clause whose values are all parameters. */
export class Conditions {
  private readonly clauses: string[] = [];

  constructor(readonly values: unknown[] = []) {}

  /** For a subquery of the same statement. */
  nested(first: string): Conditions {
    return new Conditions(this.values).andThat(first);
  }

  andThat(clause: string): this {
    this.clauses.push(clause);
    return this;
  }

  /** By way of seconds, since Postgres refuses some times that RFC 3339 allows. */
  andTime(comparison: string, time: string | undefined): this {
    return this.and(`${comparison} to_timestamp(?)`, time && String(Date.parse(time) / 1000));
  }

  /** `?` stands for the value. An undefined value adds nothing. */
  and(clause: string, value: string | readonly string[] | undefined): this {
    if (value === undefined) return this;
    this.values.push(typeof value === 'string' ? escaped(value) : value.map(escaped));
    return this.andThat(clause.replaceAll('?', `$${this.values.length}`));
  }

  /** Ids are lower-case letters and digits, all of which sort before `~`. */
  idStartsWith(prefix: string | undefined): this {
    return this.and(`id >= ? AND id < ? || '~'`, prefix);
  }

  toString(): string {
    return this.clauses.join(' AND ');
  }
}

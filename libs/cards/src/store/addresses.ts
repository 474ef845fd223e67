import type { Sql } from '@holdpoint/database';

/** Each device's subscription, as its platform has sealed it. */
export class Addresses {
  private readonly table: string;

  constructor(
    private readonly sql: Sql,
    schema: string,
  ) {
    this.table = `${schema}.addresses`;
  }

  async add(chat: string, sealed: string): Promise<void> {
    await this.sql.query(`INSERT INTO ${this.table} VALUES ($1, $2)`, [chat, sealed]);
  }

  async of(chat: string): Promise<string | undefined> {
    const query = `SELECT sealed FROM ${this.table} WHERE chat = $1`;
    return (await this.sql.query<{ sealed: string }>(query, [chat]))[0]?.sealed;
  }

  async remove(chat: string): Promise<void> {
    await this.sql.query(`DELETE FROM ${this.table} WHERE chat = $1`, [chat]);
  }
}

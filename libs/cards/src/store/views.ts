import type { Sql } from '@holdpoint/database';
import type { View } from '../card/buttons';
import { isDelivered, type Post } from './posts';

type Picks = Pick<View, 'picks' | 'page'>;

/** What has been picked on a question's card. Everyone in a chat sees the same card, so they share its picks. */
export class Views {
  constructor(
    private readonly sql: Sql,
    private readonly schema: string,
  ) {}

  /** `posts` are all those about the gate. */
  async of(gateId: string, chat: string, posts: Post[]): Promise<View> {
    const [picked] = await this.sql.query<Picks>(
      `SELECT picks, page FROM ${this.schema}.picks WHERE gate_id = $1 AND chat = $2`,
      [gateId, chat],
    );
    const here = posts.filter((post) => post.chat === chat);
    const pages = here.filter(({ role }) => role === 'whole');
    return {
      picks: picked?.picks ?? [],
      page: picked?.page ?? 0,
      isWholeShown: pages.length > 0 && pages.every(isDelivered),
      hasWholeFailed: pages.some((page) => page.failure !== null && !isDelivered(page)),
      isPlain: here.some(({ role, isPlain }) => role === 'card' && isPlain),
    };
  }

  async save(gateId: string, chat: string, { picks, page }: Picks): Promise<void> {
    await this.sql.query(
      `INSERT INTO ${this.schema}.picks VALUES ($1, $2, $3, $4)
       ON CONFLICT (gate_id, chat) DO UPDATE SET picks = $3, page = $4`,
      [gateId, chat, JSON.stringify(picks), page],
    );
  }
}

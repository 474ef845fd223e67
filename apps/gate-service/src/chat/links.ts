import type { ChatAccount, ChatLink } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { Origin } from '@holdpoint/gate';
import type { Batch } from '../store/batch';
import { accountKey } from '../store/ids';

/** The account's links in all workspaces, newest first. There is one at most, unless a move was cut short. */
export async function linksOfAccount(
  sql: Sql,
  account: ChatAccount,
): Promise<{ workspace: string; link: ChatLink }[]> {
  const rows = await sql.query<{ workspace: string; entry: string }>(
    `SELECT workspace, entry FROM gate.directory
     WHERE workspace IN (SELECT name FROM gate.workspaces) AND kind = 'chat-link' AND name = $1 AND NOT removed`,
    [accountKey(account)],
  );
  return rows
    .map(({ workspace, entry }) => ({ workspace, link: JSON.parse(entry) as ChatLink }))
    .sort((a, b) => b.link.linkedAt.localeCompare(a.link.linkedAt));
}

/** Returns how many links it ended. */
export async function unlink(
  batch: Batch,
  origin: Origin,
  which: (link: ChatLink) => boolean,
): Promise<number> {
  const links = (await batch.directory.all('chat-link')).filter(which);
  for (const link of links) {
    const person = await batch.directory.find('person', link.person);
    await batch.record('holdpoint.chat.unlinked.v1', person?.id ?? link.id, { ...origin, link });
  }
  return links.length;
}

/** A chat account that is nobody of ours, or not yet. */
export const strangerOrigin = (account: ChatAccount): Origin => ({
  by: { type: 'chat_account', id: accountKey(account), name: account.name },
  via: account.platform,
});

import type { ChatAccount, ChatLink } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { accountKey, directoryIn } from '../directory';
import type { UnitOfWork } from '../store';

/** Returns how many links it ended. */
export async function unlink(
  unit: UnitOfWork,
  origin: Origin,
  which: (link: ChatLink) => boolean,
): Promise<number> {
  const links = (await directoryIn(unit).all('chat-link')).filter(which);
  for (const link of links) {
    const person = await directoryIn(unit).find('person', link.person);
    await unit.record('holdpoint.chat.unlinked.v1', person?.id ?? link.id, { ...origin, link });
  }
  return links.length;
}

/** A chat account that is nobody of ours, or not yet. */
export const strangerOrigin = (account: ChatAccount): Origin => ({
  by: { type: 'chat_account', id: accountKey(account), name: account.name },
  via: account.platform,
});

import type { Holdpoint } from '@holdpoint/client';
import { collect } from '@holdpoint/console';
import { setupCommand } from '../hook/credentials';

/** Cards go to the chats of the person who made the agent. */
export async function hasChat(admin: Holdpoint, name: string, agent: string): Promise<string> {
  const owner = (await collect(admin.listAgents({ limit: 500 }))).find((each) => each.name === agent)?.owner;
  const links = (await collect(admin.listChatLinks({ limit: 500 }))).filter(({ person }) => person === owner);
  if (links.length === 0) {
    throw new Error(
      `No chat is linked, so gates wait for \`holdpoint follow\` or the web app. For your phone, run ${setupCommand(`${name} --telegram`)}.`,
    );
  }
  const { bots, problems } = await admin.startChatLink();
  const isLinked = ({ platform }: { platform: string }) =>
    links.some(({ account }) => account.platform === platform);
  const live = bots.filter(isLinked).map(({ platform }) => platform);
  if (live.length > 0) return `Cards go to ${owner} on ${live.join(' and ')}.`;
  const reasons = problems.filter(isLinked).map(({ detail }) => detail);
  if (reasons.length > 0)
    throw new Error(`${owner} has linked a chat, but it gets no cards. ${reasons.join(' ')}`);
  throw new Error(`${owner} has linked a chat, but its notifier is not running. See the server's output.`);
}

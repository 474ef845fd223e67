import { setTimeout as delay } from 'node:timers/promises';
import { anyOf, CHATS } from '@holdpoint/catalogue';
import type { Holdpoint } from '@holdpoint/client';
import { code, faint, line, strong, warning } from '@holdpoint/console';
import type { ChatLink, ChatLinkCode } from '@holdpoint/contracts';
import { qrCode } from '@holdpoint/terminal';
import { CliError, collect, EVERY, type Output } from '../frame';

const LOOK_EVERY_MS = 1000;

/** Gets a code and shows how to send it to each running bot. `linked` resolves once one of them has it. */
export async function startLinking(client: Holdpoint, output: Output) {
  const allLinks = () => collect(client.listChatLinks(EVERY));
  const [me, before] = await Promise.all([client.getMe(), allLinks()]);
  const started = await client.startChatLink();
  await show(started, me.name, output);

  const isNew = ({ id, person }: ChatLink) => person === me.name && !before.some((old) => old.id === id);
  async function linked(): Promise<ChatLink> {
    for (; Date.now() < Date.parse(started.expiresAt); await delay(LOOK_EVERY_MS)) {
      const link = (await allLinks()).find(isNew);
      if (!link) continue;
      output.done(link, 'Linked', ` ${link.account.name} on ${link.account.platform} to ${me.name}.`);
      return link;
    }
    throw new CliError('tryAgain', 'The code was not used in time. Run `holdpoint link` for a new one.');
  }
  return { ...started, linked };
}

async function show(started: ChatLinkCode, person: string, output: Output): Promise<void> {
  output.result(started, [
    line(
      'Your code is ',
      code(started.code),
      faint(`. It links one chat account to ${person}, within ten minutes.`),
    ),
  ]);
  if (output.json) return;
  for (const { platform, detail } of started.problems)
    output.aside(null, [line(warning(`${platform} cannot be linked.`), ` ${detail}`)]);
  if (started.bots.length + started.problems.length === 0) {
    const remedy = ` Start the server with ${anyOf(CHATS.map(({ tokens }) => tokens.join(' and ')))}.`;
    output.aside(null, [line(warning('No chat notifier is running.'), remedy)]);
  }
  for (const { platform, name, say, url } of started.bots) {
    output.result(null, [
      line(),
      line(strong(platform), `: send ${name} `, code(say)),
      ...(url ? [line('or open ', url)] : []),
    ]);
    // Only a link that carries the code is worth scanning.
    if (url?.includes(started.code)) process.stdout.write(`\n${await qrCode(url)}\n`);
  }
}

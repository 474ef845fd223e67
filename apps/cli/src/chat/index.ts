import { ANY_CHAT } from '@holdpoint/catalogue';
import { faint, line } from '@holdpoint/console';
import type { Command } from 'commander';
import { addList, addRemove, connect, outputOf } from '../frame';
import { startLinking } from './link';
import { addNotificationCommands } from './notifications';

export function addChatCommands(program: Command): void {
  program
    .command('link')
    .description(`Link your ${ANY_CHAT} account`)
    .option('--no-wait', 'On a terminal, do not wait until the code is used')
    .action(async ({ wait }: { wait: boolean }, command: Command) => {
      const output = outputOf(command);
      const { bots, linked } = await startLinking(await connect(command), output);
      if (!wait || !process.stdout.isTTY || bots.length === 0) return;
      output.aside({ waiting: true }, [line(faint('Waiting for the bot to get the code…'))]);
      await linked();
    });

  const links = program
    .command('links')
    .description('List and remove chat links, and devices that get pushes');
  addList(
    links,
    "List your chat links, or as an auditor everyone's",
    (client) => client.listChatLinks(),
    {
      ID: ({ id }) => id,
      PERSON: ({ person }) => person,
      PLATFORM: ({ account }) => account.platform,
      ACCOUNT: ({ account }) => account.name,
    },
    'chat links',
  );
  addRemove(links, 'Remove a chat link, by its id', (client, id) => client.removeChatLink(id));
  addNotificationCommands(program);
}

import { eraseGate, eraseTask, search } from '@holdpoint/console';
import type { Command } from 'commander';
import { CliError, connect, examples, printResult } from '../frame';

export function addSearchCommand(program: Command): void {
  program
    .command('search')
    .description('Find tasks and gates by their text')
    .argument(
      '<words...>',
      'All must match, in any case and with any accents. Put -- before one with a dash.',
    )
    .option('--agent <name>', "Only this agent's")
    .option('--limit <count>', 'The most tasks, and gates, to list (default: 50, at most 500)')
    .addHelpText(
      'after',
      examples('holdpoint search ana@example.com', `holdpoint search refund '"order 1042"'`),
    )
    .action(async (words: string[], { agent, limit }: { agent?: string; limit?: number }, cli: Command) => {
      printResult(cli, await search(await connect(cli), { q: words.join(' '), agent, limit }));
    });
}

export function addEraseCommand(admin: Command): void {
  admin
    .command('erase')
    .description("Remove a settled gate's content, or a whole task, for good")
    .argument('[gate]', 'Its id, or its first eight characters or more')
    .option('--task <task>', 'Instead, an ended or stopped task with all its gates: its id or its key')
    .requiredOption('--reason <text>', 'Kept in the log, with your name')
    .addHelpText('after', "\nThis needs an admin's token. Backups and earlier exports keep what they have.")
    .addHelpText('after', examples("holdpoint admin erase k3f9x2ab --reason 'A password in the command'"))
    .action(
      async (gate: string | undefined, { task, reason }: { task?: string; reason: string }, cli: Command) => {
        if (!gate === !task) throw new CliError('usage', 'Name either a gate or, with --task, a task.');
        const client = await connect(cli);
        printResult(cli, await (task ? eraseTask(client, task, reason) : eraseGate(client, gate!, reason)));
      },
    );
}

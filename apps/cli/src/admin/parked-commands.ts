import { Argument, type Command, InvalidArgumentError } from 'commander';
import { examples } from '../frame';
import { operatorCommand } from './commands';
import type { ParkedOptions } from './parked';

type Action = 'list' | 'retry' | 'dismiss';

function wholeFrom(least: number) {
  return (text: string): number => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

export function addParkedCommands(admin: Command): void {
  operatorCommand(admin, 'parked', 'List, retry or dismiss the events that a service gave up on')
    .addArgument(new Argument('[action]', 'What to do').choices(['list', 'retry', 'dismiss']).default('list'))
    .argument('[position]', "The event's position in its workspace's log", wholeFrom(1))
    .option('--all', 'Retry or dismiss every one')
    .option('--workspace <name>', "Only this workspace's")
    .option('--service <name>', "Only this service's")
    .option('--wait <seconds>', 'How long a retry waits for the answers', wholeFrom(0), 30)
    .addHelpText(
      'after',
      examples(
        'holdpoint admin parked',
        'holdpoint admin parked retry --all',
        'holdpoint admin parked dismiss 1042 --service timeout-service',
      ),
    )
    .action(async (action: Action, position: number | undefined, options: ParkedOptions, command: Command) =>
      (await import('./parked'))[action](command, position, options),
    );
}

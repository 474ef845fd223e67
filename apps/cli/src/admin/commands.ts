import { KEY_VARIABLES } from '@holdpoint/catalogue';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { addEraseCommand } from '../gates/find';
import { dataOf, examples, lazily, since } from '../frame';

const operator = lazily(() => import('./operate'));

export const DATA_HELP =
  'The data folder (default: HOLDPOINT_DATA, or ~/.holdpoint, or /var/lib/holdpoint for root)';

const OPERATOR_NOTE =
  "\nThis needs no token. It uses the database itself: DATABASE_URL, or the data folder's own.";

export function addOperatorCommands(program: Command): void {
  addWorkspaceCommands(program);
  const admin = program.command('admin').description('Back up, upgrade and repair an installation');
  addAdminCommands(admin);
  addParkedCommands(admin);
}

function addWorkspaceCommands(program: Command): void {
  const workspaces = program.command('workspaces').description('Add and list workspaces');
  operatorCommand(workspaces, 'add', 'Make a workspace, and print its first two tokens')
    .alias('create')
    .argument('<name>', 'Lower-case letters, digits and "-"')
    .action(operator('addWorkspace'));
  operatorCommand(workspaces, 'list', 'List the workspaces').action(operator('listWorkspaces'));
}

function addAdminCommands(admin: Command): void {
  operatorCommand(admin, 'backup', 'Save the whole database to a file, while the services run')
    .argument('<file>', 'Or - for standard output')
    .action(lazily(() => import('./backup'))('backUp'));
  operatorCommand(admin, 'restore', 'Put a backup back, and withdraw what was open in it')
    .argument('[file]', 'Or - for standard input')
    .option('--overwrite', 'Replace the data that the database has')
    .option('--embedded', 'Give a new data folder the embedded database')
    .option('--check', 'Only check that the file is whole')
    .option('--services-stopped', 'Restore through a pooler, which can hide a running service')
    .addOption(
      new Option(
        '--in-place',
        'With no file: make safe a database that was restored by other means',
      ).conflicts(['check', 'overwrite']),
    )
    .action(lazily(() => import('./restore'))('restore'));
  operatorCommand(admin, 'rotate-key', "Replace one of the data folder's keys")
    .addArgument(new Argument('<key>', 'Which one').choices(Object.keys(KEY_VARIABLES)))
    .option('--finish', 'Remove the old key, if nothing needs it any more')
    .action(operator('rotateKey'));
  operatorCommand(admin, 'migrate', "Bring every service's schema up to date")
    .option('--check', 'Change nothing, and exit with 73 if a migration is pending')
    .action(operator('migrate'));
  addEraseCommand(admin);
  operatorCommand(admin, 'prune', 'Remove old, ended tasks for good, while the services run')
    .requiredOption('--before <time>', 'Those last used before this, such as 90d or 2026-01-01', since)
    .option('--archive <dir>', 'Save their events in this folder first')
    .option('--workspace <name>', 'Only this one')
    .option('--dry-run', 'Only say what would go, and what stays')
    .option('--shrink', 'Then give the space to the file system. Calls wait meanwhile.')
    .action(operator('prune'));
  operatorCommand(admin, 'rebuild', 'Make the read tables again from the log')
    .option('--workspace <name>', 'Only this one')
    .action(operator('rebuild'));
  operatorCommand(admin, 'token', "Issue a person a token when every admin's is lost")
    .argument('[person]', 'Whose token', 'admin')
    .option('--workspace <name>', 'Their workspace', 'default')
    .action(operator('recoverToken'));
}

type Action = 'list' | 'retry' | 'dismiss';

function wholeFrom(least: number) {
  return (text: string): number => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

function addParkedCommands(admin: Command): void {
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
    .action(async (action: Action, position: number | undefined, _options, command: Command) =>
      (await import('./parked'))[action](position, command),
    );
}

const operatorCommand = (parent: Command, name: string, description: string) =>
  parent
    .command(name)
    .description(description)
    .option('--data <dir>', DATA_HELP)
    .addHelpText('after', OPERATOR_NOTE)
    .hook('preAction', async (command) =>
      (await import('@holdpoint/installation/admin')).adoptSettingsOf(dataOf(command)),
    );

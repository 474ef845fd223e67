// These commands load the server's code only when they run, so that the others start fast.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples, outputOf } from '../frame';
import { addEraseCommand } from '../gates/erase';
import { type ServerOptions, SERVICE_NAMES, type ServiceName } from './options';

const DATA = 'The data folder (default: HOLDPOINT_DATA, or ~/.holdpoint, or /var/lib/holdpoint for root)';
const OPERATOR_NOTE =
  "\nThis needs no token. It uses the database itself: DATABASE_URL, or the data folder's own while `holdpoint up` runs.";

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

const hostOption = () =>
  new Option('--host <address>', 'The address to listen on').env('HOLDPOINT_HOST').default('127.0.0.1');
const portOption = (help: string) =>
  new Option('--port <number>', help).env('HOLDPOINT_PORT').argParser(port);

export function addServerCommands(program: Command): void {
  program
    .command('up')
    .description('Run everything: Postgres, NATS and all the services')
    .option('--data <dir>', DATA)
    .addOption(portOption('The port of the API (default: 7420)'))
    .addOption(hostOption())
    .addHelpText(
      'after',
      '\nWith DATABASE_URL or NATS_URL it uses that server. Otherwise it runs a private one.',
    )
    .action(async (options: ServerOptions, command: Command) =>
      (await import('./up')).up(options, outputOf(command)),
    );

  const serve = program
    .command('serve')
    .description('Run one service, on the servers that DATABASE_URL and NATS_URL name')
    .option('--data <dir>', 'Take what the environment leaves out from this data folder')
    .addOption(
      portOption('The port of the API (default: 7420), or of /healthz and /readyz for another service'),
    )
    .addOption(hostOption())
    .addHelpText(
      'after',
      examples(
        'holdpoint serve redaction-service --port 7421',
        'holdpoint serve gate-service --data ~/.holdpoint --port 7422   A second replica beside `up`',
      ),
    )
    .action(async (name: ServiceName, options: ServerOptions) =>
      (await import('./serve')).serve(name, options),
    );
  serve.addArgument(serve.createArgument('<service>').choices(SERVICE_NAMES));

  const workspaces = program.command('workspaces').description('Add and list workspaces');
  operatorCommand(workspaces, 'add', 'Make a workspace, and print its first two tokens')
    .alias('create')
    .argument('<name>', 'Lower-case letters, digits and "-"')
    .action(async (name: string, _options, command: Command) =>
      (await import('./operate')).addWorkspace(command, name),
    );
  operatorCommand(workspaces, 'list', 'List the workspaces').action(async (_options, command: Command) =>
    (await import('./operate')).listWorkspaces(command),
  );

  const admin = program.command('admin').description('Repair an installation');
  addEraseCommand(admin);
  operatorCommand(admin, 'rebuild', 'Make the read tables again from the log')
    .option('--workspace <name>', 'Only this one')
    .action(async ({ workspace }: { workspace?: string }, command: Command) =>
      (await import('./operate')).rebuild(command, workspace),
    );
  operatorCommand(admin, 'token', "Issue a person a token when every admin's is lost")
    .argument('[person]', 'Whose token', 'admin')
    .option('--workspace <name>', 'Their workspace', 'default')
    .action(async (person: string, { workspace }: { workspace: string }, command: Command) =>
      (await import('./operate')).recoverToken(command, workspace, person),
    );
}

const operatorCommand = (parent: Command, name: string, description: string) =>
  parent
    .command(name)
    .description(description)
    .option('--data <dir>', DATA)
    .addHelpText('after', OPERATOR_NOTE);

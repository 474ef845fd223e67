// These commands load the server's code only when they run, so that the others start fast.
import { SERVICES } from '@holdpoint/catalogue';
import type { RunOptions } from '@holdpoint/installation';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { addOperatorCommands, DATA_HELP } from '../admin/commands';
import { examples, outputOf } from '../frame';

export function port(text: string): number {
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
    .option('--data <dir>', DATA_HELP)
    .option('--embedded', 'Use the embedded database and bus, which need only Node')
    .addOption(portOption('The port of the API (default: 7420)'))
    .addOption(hostOption())
    .addHelpText(
      'after',
      '\nWith DATABASE_URL or NATS_URL it uses that server. Otherwise it runs a private one,\nor the embedded one where none can be had. A data folder keeps its database engine.',
    )
    .action(async (options: RunOptions, command: Command) =>
      (await import('./run')).up(options, outputOf(command)),
    );

  program
    .command('serve')
    .description('Run one service, on the servers that DATABASE_URL and NATS_URL name')
    .addArgument(new Argument('<service>').choices(SERVICES.map(({ name }) => name)))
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
    .action(async (name: string, options: RunOptions) => (await import('./run')).serve(name, options));
  addOperatorCommands(program);
}

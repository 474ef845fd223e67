import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { examples } from './frame';

export function buildProgram(): Command {
  const program = new Command('holdpoint')
    .description('Make an AI agent wait for a person before it acts.')
    .version(version(), '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Show this help')
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    // `main` prints every error, escaped and in the format that was asked for.
    .configureOutput({ outputError: () => undefined })
    .addHelpText(
      'after',
      examples(
        'holdpoint up                      Start the server',
        'holdpoint run -- make deploy      Wait for approval, then run the command',
        'holdpoint follow                  Decide gates as they arrive',
        'holdpoint approve k3f9 go ahead   Decide one by the start of its id',
      ),
    );

  addCommonOptions(program);
  return program;
}

function addCommonOptions(command: Command): void {
  const has = (flag: string) => command.options.some(({ long }) => long === flag);
  if (!has('--json')) command.option('--json', 'Print JSON, errors too');
  if (!has('--data')) command.option('--data <dir>', 'The data folder whose credentials.json to use');
  command.commands.forEach(addCommonOptions);
}

/** The build nests this file one folder deeper than the source, so the manifest is searched for. */
function version(folder = __dirname): string {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest) && dirname(folder) !== folder) return version(dirname(folder));
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version;
}

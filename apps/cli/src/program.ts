import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Argument, Command } from 'commander';
import { addAbsenceCommands } from './access/absence';
import { addAgentCommands } from './access/agents';
import { addLoginCommands } from './access/login';
import { addMaskingCommands } from './access/masking';
import { addOpenCommand } from './access/open';
import { addGroupCommands, addPeopleCommands, addWhoami } from './access/people';
import { addTokenCommands } from './access/tokens';
import { addAuditCommands } from './audit';
import { addChatCommands } from './chat';
import { addCodingAgentCommands } from './coding-agents';
import { addConfigCommands } from './config';
import { addDemoCommand } from './demo/command';
import { addFollowCommand } from './follow/command';
import { examples, refuseSecondValues } from './frame';
import { addGateCommands, addTaskCommands } from './gates/commands';
import { addSearchCommand } from './gates/find';
import { addGrantCommands } from './gates/grants';
import { addReassignCommand } from './gates/reassign';
import { addMcpCommand } from './mcp/command';
import { addPolicyCommands } from './policy';
import { addRunCommand } from './run/command';
import { addServerCommands } from './server';
import { addServiceCommands } from './service';
import { addWebhookCommands } from './webhooks';

/** The commands, under the headings that `--help` gives them. */
const SECTIONS: Record<string, ((program: Command) => void)[]> = {
  'Ask:': [addRunCommand, addDemoCommand],
  'Plug in an agent:': [addCodingAgentCommands, addMcpCommand],
  'Decide:': [
    addLoginCommands,
    addFollowCommand,
    addGateCommands,
    addReassignCommand,
    addAbsenceCommands,
    addOpenCommand,
    addChatCommands,
  ],
  'Steer tasks:': [addTaskCommands, addGrantCommands],
  'Administer:': [
    addWhoami,
    addConfigCommands,
    addPeopleCommands,
    addGroupCommands,
    addAgentCommands,
    addTokenCommands,
    addPolicyCommands,
    addMaskingCommands,
    addWebhookCommands,
  ],
  'Audit:': [addSearchCommand, addAuditCommands],
  'Serve:': [addServerCommands, addServiceCommands],
};

const CREDENTIALS = `
Credentials come from HOLDPOINT_URL and HOLDPOINT_TOKEN, or else from \`holdpoint login\`,
or else from credentials.json in the data folder (--data, HOLDPOINT_DATA or the default).`;

export function buildProgram(): Command {
  const program = new Command('holdpoint')
    .description('Make an AI agent wait for a person before it acts.')
    .version(version(), '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Show this help')
    .enablePositionalOptions()
    .exitOverride()
    // `main` prints every error, escaped and in the format that was asked for.
    .configureOutput({ outputError: () => undefined })
    .configureHelp({
      subcommandTerm: (command) => [command.name(), ...command.registeredArguments.map(termOf)].join(' '),
    })
    .addHelpText('after', CREDENTIALS)
    .addHelpText(
      'after',
      examples(
        'holdpoint up                      Start the server',
        'holdpoint run -- make deploy      Wait for approval, then run the command',
        'holdpoint follow                  Decide gates as they arrive',
        'holdpoint approve k3f9 go ahead   Decide one by the start of its id',
      ),
    );

  for (const [heading, adders] of Object.entries(SECTIONS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  program.commandsGroup('Help:');
  addCommonOptions(program);
  refuseSecondValues(program);
  return program;
}

function termOf(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

function addCommonOptions(command: Command): void {
  const has = (flag: string) => command.options.some(({ long }) => long === flag);
  if (!has('--json')) command.option('--json', 'Print JSON, errors too');
  if (!has('--data')) command.option('--data <dir>', 'The data folder whose credentials.json to use');
  if (command.commands.length > 0) command.helpCommand('help [command]', "Show a command's usage");
  command.commands.forEach(addCommonOptions);
}

/** The build nests this file one folder deeper than the source, so the manifest is searched for. */
function version(folder = __dirname): string {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest) && dirname(folder) !== folder) return version(dirname(folder));
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version;
}

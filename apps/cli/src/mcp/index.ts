import { type Command, Option } from 'commander';
import { duration, examples, labels } from '../frame';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .summary("Gate an MCP server's tool calls")
    .description(
      'Be a stdio MCP server in front of the one that the command starts, and gate its tool calls.',
    )
    .usage('[options] -- <command...>')
    .argument('<command...>', 'The server and its arguments. No shell reads them.')
    .passThroughOptions()
    .option(
      '--name <name>',
      "The server's name, in policy and on cards (default: the one that it gives itself)",
    )
    .option('--task <key>', 'The task that its calls are part of (default: one for this connection)')
    .option('--label <name=value>', 'For policy and for search; may be repeated', labels)
    .addOption(
      new Option('--wait <duration>', 'How long a call waits before it is answered "still waiting"')
        .argParser(duration)
        .default(45, '45s'),
    )
    .addOption(
      new Option('--lease <duration>', 'How long a gate outlives this process, if it is killed')
        .argParser(duration)
        .default(30, '30s'),
    )
    .addHelpText(
      'after',
      examples('holdpoint mcp --name files -- npx -y @modelcontextprotocol/server-filesystem ~/notes'),
    )
    .action(async (words: string[], _options, cli: Command) => (await import('./command')).serve(words, cli));
}

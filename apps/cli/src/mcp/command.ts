import { line } from '@holdpoint/console';
import type { ServeOptions } from '@holdpoint/mcp';
import type { Command } from 'commander';
import { connect, durationOption, examples, labels, outputOf } from '../frame';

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
    .addOption(durationOption('--wait', 'How long a call waits before it is answered "still waiting"', 45))
    .addOption(durationOption('--lease', 'How long a gate outlives this process, if it is killed', 30))
    .addHelpText(
      'after',
      examples('holdpoint mcp --name files -- npx -y @modelcontextprotocol/server-filesystem ~/notes'),
    )
    .action(async (words: string[], options: Omit<ServeOptions, 'warn'>, cli: Command) => {
      const { serveProxy } = await import('@holdpoint/mcp');
      const warn = (text: string) => outputOf(cli).aside({ warning: text }, [line(`holdpoint: ${text}`)]);
      process.exit(await serveProxy(await connect(cli, 'agentToken'), words, { ...options, warn }));
    });
}

import { type Command, InvalidArgumentError } from 'commander';
import { durationOption, examples, labels, lazily, names } from '../frame';

function address(text: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]:|([\w.-]+):)?(\d{1,5})$/i.exec(text) ?? [];
  if (Number(port) <= 65_535) return { host: bracketed ?? plain ?? '127.0.0.1', port: Number(port) };
  throw new InvalidArgumentError('Give a port, or an address and a port, such as 7430 or 0.0.0.0:7430.');
}

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .summary("Gate an MCP server's tool calls")
    .description(
      'Be an MCP server in front of the one that the command starts, or the one at --url, and gate its tool calls.',
    )
    .usage('[options] (--url <url> | -- <command...>)')
    .argument('[command...]', 'A stdio server and its arguments. No shell reads them.')
    .passThroughOptions()
    .option('--url <url>', 'A Streamable HTTP server')
    .option('--headers <file>', 'Its credentials, as lines of "Name: value" (default: HOLDPOINT_MCP_HEADERS)')
    .option('--listen <[host:]port>', "Serve HTTP, not stdio, to clients with an agent's token", address)
    .option('--agent <name>', "With --listen, serve only these (default: all of the workspace's)", names)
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
      examples(
        'holdpoint mcp --name files -- npx -y @modelcontextprotocol/server-filesystem ~/notes',
        'holdpoint mcp --name crm --url https://example.com/mcp --headers crm.headers --listen 7430',
      ),
    )
    .action(lazily(() => import('./run'))('runMcp'));
}

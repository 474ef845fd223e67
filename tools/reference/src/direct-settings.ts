// Variables that are read without zod: the client has none, and the hook must start fast.
import { DEFAULT_PORT } from '@holdpoint/catalogue/data-folder';
import { z } from 'zod';

const optional = (description: string) => z.string().optional().describe(description);

export const ClientSettings = z.object({
  HOLDPOINT_URL: z.string().default(`http://127.0.0.1:${DEFAULT_PORT}`).describe("The server's address."),
  HOLDPOINT_TOKEN: optional(
    'The token of a person or an agent, without which the command uses [the data folder](../decide/cli.md#credentials).',
  ),
  TRACEPARENT: optional('The trace that a request continues, where no span is active.'),
});

export const CommandSettings = z.object({
  HOLDPOINT_DATA: z
    .string()
    .default('~/.holdpoint')
    .describe('The data folder, as `--data`, which for root is `/var/lib/holdpoint` by default.'),
  HOLDPOINT_HOST: z
    .string()
    .default('127.0.0.1')
    .describe('The address that `up` and `serve` listen on, as `--host`.'),
  HOLDPOINT_PORT: z
    .number()
    .default(DEFAULT_PORT)
    .describe('The port of the API, as `--port`; another service has a port only if this is set.'),
  HOLDPOINT_MCP_HEADERS: optional(
    'The [credentials](../connect/mcp.md#a-remote-server) that `mcp --url` sends, as `--headers`.',
  ),
  HOLDPOINT_DEBUG: optional('Set to anything, makes an error print its stack.'),
  NO_COLOR: optional('Set to anything, turns colour off.'),
  CLAUDE_CONFIG_DIR: z
    .string()
    .default('~/.claude')
    .describe("Where `setup` and `doctor` look for Claude Code's settings."),
  CODEX_HOME: z.string().default('~/.codex').describe('The same for Codex.'),
  COPILOT_HOME: z.string().default('~/.copilot').describe('The same for Copilot CLI.'),
  GEMINI_CLI_HOME: z.string().default('~').describe("The folder that holds Gemini CLI's `.gemini`."),
  XDG_CACHE_HOME: optional('Where `up` keeps a Postgres or NATS that it has downloaded.'),
});

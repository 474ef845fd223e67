import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples } from '../frame';
import { DEFAULT_LEASE_SECONDS, DEFAULT_TIMEOUT_SECONDS } from './hook/options';

function agentName(text: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,62}$/.test(text)) return text;
  throw new InvalidArgumentError('Give 1 to 63 lower-case letters, digits or "-".');
}

export function addClaudeCodeCommands(program: Command): void {
  program
    .command('setup')
    .description('Put Holdpoint in front of a coding agent')
    .command('claude-code')
    .summary("Gate Claude Code's tool calls")
    .description(
      "Add an agent for Claude Code, and merge Holdpoint's hooks into its settings. Safe to repeat.",
    )
    .option('--telegram', 'Also set up a Telegram bot, link it to you and send a test card')
    .option('--project', 'Only for this folder, in .claude/settings.local.json')
    .option('--agent <name>', 'The agent that it asks as', agentName, 'claude-code')
    .addOption(new Option('--undo', 'Take the hooks out, and revoke the token').conflicts('telegram'))
    .addHelpText(
      'after',
      examples(
        'holdpoint setup claude-code --telegram',
        'holdpoint setup claude-code --project --agent billing',
        'holdpoint setup claude-code --undo',
      ),
    )
    .action(async (_options, cli: Command) => (await import('./setup/setup')).setUp(cli));

  program
    .command('doctor')
    .summary('Check that Claude Code is gated')
    .description(
      "Check Claude Code's settings, the token and the server, and prove that the hook denies when the server is down.",
    )
    .action(async (_options, cli: Command) => (await import('./doctor/doctor')).doctor(cli));

  // bin/holdpoint.js runs the hook without coming here. This gives it its help, and the same run from any other way in.
  program
    .command('hook')
    .description('Answer the hooks of a coding agent')
    .command('claude-code')
    .summary('The command that Claude Code runs')
    .description('Read a hook event on standard input, and print the answer. Any fault prints a deny.')
    .option('--credentials <file>', 'A JSON file with "url" and "agentToken". It wins over the environment.')
    .option(
      '--timeout <seconds>',
      `Deny after this long. Keep it under the hook's "timeout". (default: ${DEFAULT_TIMEOUT_SECONDS})`,
    )
    .option(
      '--lease <seconds>',
      `How long a gate outlives the hook, if that is killed (default: ${DEFAULT_LEASE_SECONDS})`,
    )
    // The hook answers these with a deny. A usage error would let the call through.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      const args = process.argv.slice(2);
      for (const word of ['hook', 'claude-code']) args.splice(args.indexOf(word), 1);
      (await import('./hook/main')).runHook(args);
    });
}

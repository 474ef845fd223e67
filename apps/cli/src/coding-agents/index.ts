import { CODING_AGENTS, type CodingAgent } from '@holdpoint/coding-agents/agents';
import { DEFAULT_LEASE_SECONDS, DEFAULT_TIMEOUT_SECONDS } from '@holdpoint/coding-agents/hook-options';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples } from '../frame';

function agentName(text: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,62}$/.test(text)) return text;
  throw new InvalidArgumentError('Give 1 to 63 lower-case letters, digits or "-".');
}

export function addCodingAgentCommands(program: Command): void {
  const titles = CODING_AGENTS.map(({ title }) => title).join(' or ');
  const setup = program.command('setup').description('Put Holdpoint in front of a coding agent');
  program
    .command('doctor')
    .summary(`Check that ${titles} is gated`)
    .description(
      `Check ${titles}'s settings, the token and the server, and prove that the hook denies when the server is down.`,
    )
    .action(async (_options, cli: Command) => (await import('./doctor')).runDoctor(cli));
  const hook = program.command('hook').description('Answer the hooks of a coding agent');
  for (const codingAgent of CODING_AGENTS) {
    addSetup(setup, codingAgent);
    addHook(hook, codingAgent);
  }
}

function addSetup(setup: Command, codingAgent: CodingAgent): void {
  const { name, title, projectSettings } = codingAgent;
  setup
    .command(name)
    .summary(`Gate ${title}'s tool calls`)
    .description(`Add an agent for ${title}, and merge Holdpoint's hooks into its settings. Safe to repeat.`)
    .option('--telegram', 'Also set up a Telegram bot, link it to you and send a test card')
    .option('--project', `Only for this folder, in ${projectSettings}`)
    .option('--agent <name>', 'The agent that it asks as', agentName, name)
    .addOption(new Option('--undo', 'Take the hooks out, and revoke the token').conflicts('telegram'))
    .addHelpText(
      'after',
      examples(
        `holdpoint setup ${name} --telegram`,
        `holdpoint setup ${name} --project --agent billing`,
        `holdpoint setup ${name} --undo`,
      ),
    )
    .action(async (_options, cli: Command) => (await import('./setup')).runSetup(codingAgent, cli));
}

/** bin/holdpoint.js runs the hook without coming here. This gives it its help, and the same run from any other way in. */
function addHook(hook: Command, codingAgent: CodingAgent): void {
  hook
    .command(codingAgent.name)
    .summary(`The command that ${codingAgent.title} runs`)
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
      for (const word of ['hook', codingAgent.name]) args.splice(args.indexOf(word), 1);
      await (await import('@holdpoint/coding-agents/hook')).runHook(codingAgent, args);
    });
}

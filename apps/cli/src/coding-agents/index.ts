import { CODING_AGENTS, type CodingAgent } from '@holdpoint/coding-agents/agents';
import { DEFAULT_LEASE_SECONDS, DEFAULT_TIMEOUT_SECONDS } from '@holdpoint/coding-agents/hook-options';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples, lazily } from '../frame';

function agentName(text: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,62}$/.test(text)) return text;
  throw new InvalidArgumentError('Give 1 to 63 lower-case letters, digits or "-".');
}

function codingAgentNamed(text: string): CodingAgent {
  const found = CODING_AGENTS.find(({ name }) => name === text);
  if (found) return found;
  throw new InvalidArgumentError(`Give one of ${CODING_AGENTS.map(({ name }) => name).join(', ')}.`);
}

export function addCodingAgentCommands(program: Command): void {
  const setup = program
    .command('setup')
    .summary('Put Holdpoint in front of your coding agents')
    .description('With no name, gate each coding agent that is installed. Safe to repeat.')
    .usage('[options] [command]')
    .argument('[name]', 'One of the commands below', codingAgentNamed)
    .action(async (_name, _options, cli: Command) => (await import('./setup')).runSetupOfFound(cli));
  addSetupOptions(setup, 'Only for this folder');
  program
    .command('doctor')
    .summary('Check that your coding agents are gated')
    .description(
      "Check each one's settings, its token and the server, and prove that its hook denies when the server is down.",
    )
    .argument('[name]', 'Check only this one', codingAgentNamed)
    .action(lazily(() => import('./doctor'))('runDoctor'));
  const hook = program.command('hook').description('Answer the hooks of a coding agent');
  for (const codingAgent of CODING_AGENTS) {
    addSetup(setup, codingAgent);
    addHook(hook, codingAgent);
  }
}

function addSetupOptions(command: Command, project: string): Command {
  return command
    .option('--telegram', 'Also set up a Telegram bot, link it to you and send a test card')
    .option('--project', project)
    .addOption(
      new Option(
        '--preset <preset>',
        "A new agent's policy. backstop holds only danger, and relays the agent's own prompts. (default: coding)",
      ).choices(['coding', 'backstop']),
    )
    .option('--take-rules', "Take over the agent's own allow rules without asking")
    .addOption(new Option('--undo', 'Take the hooks out, and revoke the token').conflicts('telegram'));
}

function addSetup(setup: Command, codingAgent: CodingAgent): void {
  const { name, title, projectSettings } = codingAgent;
  addSetupOptions(setup.command(name), `Only for this folder, in ${projectSettings}`)
    .summary(`Gate ${title}'s tool calls`)
    .description(`Add an agent for ${title}, and merge Holdpoint's hooks into its settings. Safe to repeat.`)
    .option('--agent <name>', 'The agent that it asks as', agentName, name)
    .addHelpText(
      'after',
      examples(
        `holdpoint setup ${name} --telegram`,
        `holdpoint setup ${name} --project --agent billing`,
        `holdpoint setup ${name} --undo`,
      ),
    )
    .action(async (_options, cli: Command) => (await import('./setup')).runSetup([codingAgent], cli));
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

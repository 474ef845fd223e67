// Only the commands' shapes are here. What they do is loaded on use, so that other commands start fast.
import type { Command } from 'commander';
import { atAhead, examples, FILE_HELP, labels, lazily, names, wholeNumber } from '../frame';

const versions = lazily(() => import('./versions'));

export function addPolicyCommands(program: Command): void {
  const policy = program
    .command('policy')
    .description("Read, change and test an agent's policy")
    .addHelpText(
      'after',
      examples(
        'holdpoint policy get > policy.yaml',
        'holdpoint policy test --file policy.yaml -- git push -f',
        'holdpoint policy apply policy.yaml',
      ),
    );
  const command = (name: string, description: string) => policy.command(name).description(description);
  const ofAgent = (name: string, description: string) =>
    command(name, description).option('--agent <name>', 'Whose policy', 'default');

  ofAgent('get', 'Print the policy, as a file that apply takes back')
    .option('--version <number>', 'An older version', wholeNumber)
    .action(versions('get'));

  ofAgent('apply', 'Save a file as the next version, and show what changed')
    .argument('<file>', FILE_HELP)
    .option('--dry-run', 'Show what would change, and save nothing')
    .action(versions('apply'));

  command('check', 'Check a file, without a server').argument('<file>', FILE_HELP).action(versions('check'));

  ofAgent('test', 'Explain what the policy would rule on a call. Nothing is run or stored')
    .argument('[command...]', 'A shell command, after --')
    .option('--tool <name>', "The tool's name (default for a command: Bash)")
    .option('--args <json>', "The tool's arguments")
    .option('--server <name>', 'The MCP server that has the tool')
    .option('--cwd <dir>', 'The working folder (default: this one)')
    .option('--root <dir>', 'The folder that the task works in (default: the working folder)')
    .option('--label <name=value>', 'A label; may be repeated', labels)
    .option('--boundary <names>', 'Boundaries that the call crosses', names)
    .option('--impact <names>', 'Its impacts, such as financial', names)
    .option('--delegated-by <agent>', 'The agent that delegated it')
    .option('--unattended', 'In a task that cannot wait for a person')
    .option('--at <time>', 'What conditions see as now: a time with its zone, or how long from now', atAhead)
    .option('--file <draft>', 'Use this file in place of the saved policy')
    .addHelpText(
      'after',
      examples(
        'holdpoint policy test -- git push -f',
        "holdpoint policy test --unattended -- 'cd app && npm test'",
        `holdpoint policy test --server stripe --tool refund --args '{"amount": 250}'`,
      ),
    )
    .action(lazily(() => import('./try-call'))('tryCall'));

  ofAgent('history', 'List the versions, newest first')
    .option('--limit <number>', 'How many to list', wholeNumber, 20)
    .action(versions('history'));

  ofAgent('restore', 'Save an old version as the newest')
    .argument('<version>', 'Its number, from history', wholeNumber)
    .action(versions('restore'));

  command('pin', "Keep a task on one version of its agent's policy")
    .argument('<task>', "The start of the task's id, or its key")
    .argument('<version>', 'Its number, from history', wholeNumber)
    .action(versions('pin'));

  command('unpin', 'Return a task to the newest version')
    .argument('<task>', "The start of the task's id, or its key")
    .action(versions('unpin'));

  command('schema', 'Print the JSON Schema of a policy file, for an editor').action(async () => {
    process.stdout.write(
      `${JSON.stringify((await import('@holdpoint/policy-file')).policySchema(), null, 2)}\n`,
    );
  });
}

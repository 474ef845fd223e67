import type { Command } from 'commander';
import { yesOption } from '../access/consequences';
import { examples, FILE_HELP, lazily } from '../frame';

const run = lazily(() => import('./run'));

export function addConfigCommands(program: Command): void {
  program
    .command('apply')
    .description('Make people, groups, agents, rules, masking and webhooks equal to a file, all or nothing')
    .argument('<file>', FILE_HELP)
    .option('--dry-run', 'Show what would change, and change nothing')
    .option('--prune', 'Remove what a section of the file does not list')
    .addOption(yesOption())
    .addHelpText(
      'after',
      examples(
        'holdpoint export > holdpoint.yaml',
        'holdpoint apply holdpoint.yaml --prune --dry-run',
        'holdpoint apply holdpoint.yaml --prune',
      ),
    )
    .action(run('apply'));

  program
    .command('export')
    .description('Print the workspace as a file that apply takes back, with no secret in it')
    .action(run('print'));
}
